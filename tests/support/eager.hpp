#pragma once

// NumPy's eager meaning on the host, for random programs. It knows nothing of strides: a view is a list of
// places.

#include <clave/shape.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <numeric>
#include <optional>
#include <random>
#include <vector>

namespace clave::test {

using Word = std::uint64_t;
using Words64 = std::vector<Word>;

struct Eager {
    Words64 extents;
    std::shared_ptr<Words64> memory;
    Words64 places;

    static Eager of(const Words64& extents, Words64 items) {
        Words64 places(items.size());
        std::iota(places.begin(), places.end(), 0);
        return {extents, std::make_shared<Words64>(std::move(items)), places};
    }

    Shape shape() const { return Shape(extents); }
    Words64 items() const {
        Words64 all;
        for (const Word place : places) all.push_back((*memory)[place]);
        return all;
    }
    Eager copy() const { return of(extents, items()); }

    /// Calls `visit` with each index of a shape, in row-major order.
    static void each_index(const Words64& extents, const std::function<void(const Words64&)>& visit) {
        Words64 index(extents.size());
        for (Word left = Shape(extents).size(); left > 0; --left) {
            visit(index);
            for (std::size_t axis = index.size(); axis-- > 0 && ++index[axis] == extents[axis];)
                index[axis] = 0;
        }
    }
    /// The index may have more axes, and any value along an axis of one item.
    Word place_of(const Words64& index) const {
        Word position = 0;
        for (std::size_t axis = 0; axis < extents.size(); ++axis)
            position = position * extents[axis] + index[index.size() - extents.size() + axis] % extents[axis];
        return places[position];
    }
    Eager picked(const Words64& new_extents, const std::function<void(Words64&)>& to_old) const {
        Eager view{new_extents, memory, {}};
        each_index(new_extents, [&](Words64 index) {
            to_old(index);
            view.places.push_back(place_of(index));
        });
        return view;
    }

    Eager slice(std::int64_t first, Word count, std::int64_t step, std::size_t axis) const {
        Words64 fewer = extents;
        fewer[axis] = count;
        return picked(fewer, [&](Words64& index) { index[axis] = first + index[axis] * step; });
    }
    Eager transpose(std::size_t a, std::size_t b) const {
        Words64 swapped = extents;
        std::swap(swapped[a], swapped[b]);
        return picked(swapped, [&](Words64& index) { std::swap(index[a], index[b]); });
    }
    Eager reshape(const Words64& new_extents) const { return {new_extents, memory, places}; }

    Eager map(const Eager& other, const Words64& both,
              const std::function<Word(Word, Word)>& function) const {
        Words64 result;
        each_index(both, [&](const Words64& index) {
            result.push_back(function((*memory)[place_of(index)], (*other.memory)[other.place_of(index)]));
        });
        return of(both, result);
    }
    /// Over the axes whose bits are set, which stay with one item.
    Eager sum(unsigned axes) const {
        Words64 kept = extents;
        for (std::size_t axis = 0; axis < kept.size(); ++axis)
            kept[axis] = (axes >> axis & 1U) != 0 ? 1 : kept[axis];
        const Eager result = of(kept, Words64(Shape(kept).size()));
        each_index(extents, [&](const Words64& index) {
            (*result.memory)[result.place_of(index)] += (*memory)[place_of(index)];
        });
        return result;
    }
    Eager running_sum() const {
        Words64 all = items();
        std::partial_sum(all.begin(), all.end(), all.begin());
        return of({all.size()}, all);
    }
    void assign(const Eager& value) const {
        const Eager old = value.copy();
        each_index(extents, [&](const Words64& index) {
            (*memory)[place_of(index)] = (*old.memory)[old.place_of(index)];
        });
    }
};

/// The choices of a random program. Extents are few, so that shapes often meet.
class Dice {
public:
    explicit Dice(std::uint64_t seed) : engine_(seed) {}

    Word below(Word end) { return engine_() % end; }
    auto& one_of(auto& range) { return range[below(std::size(range))]; }

    Eager array() {
        Words64 extents(below(3) + 1);
        for (Word& extent : extents) extent = std::array{1, 3, 4, 4, 6}[below(5)];
        Words64 items(Shape(extents).size());
        for (Word& item : items) item = engine_();
        return Eager::of(extents, items);
    }

    /// The same view of a value and of its model.
    template <class T>
    std::pair<T, Eager> view(const T& value, const Eager& model, bool may_reshape) {
        const std::size_t rank = model.extents.size();
        const Word kind = rank == 0 ? 2 : below(may_reshape ? 3 : 2);
        if (kind == 2) {
            Words64 extents;
            for (Word left = model.places.size(); left > 1 || below(3) == 0; left /= extents.back()) {
                Word extent = below(6) + 1;
                while (left % extent != 0) --extent;
                extents.push_back(extents.size() >= 2 ? left : extent);
                if (extents.size() == 4) break;
            }
            return {value.reshape(Shape(extents)), model.reshape(extents)};
        }
        const auto axis = static_cast<int>(below(rank));
        if (kind == 1) {
            const auto other = static_cast<int>(below(rank));
            return {value.transpose(Axis{axis}, Axis{other}), model.transpose(axis, other)};
        }
        const Word extent = model.extents[axis];
        const Word gap = below(2) + 1;
        const Word count = below(2) == 0 ? (extent - 1) / gap + 1 : below((extent - 1) / gap + 1) + 1;
        const auto reach = static_cast<std::int64_t>((count - 1) * gap);
        const auto low = static_cast<std::int64_t>(below(extent - reach));
        const std::int64_t sign = below(3) == 0 ? -1 : 1;
        const std::int64_t first = sign > 0 ? low : low + reach;
        const std::int64_t step = sign * static_cast<std::int64_t>(gap);
        return {value.slice(first, first + sign * (reach + 1), step, Axis{axis}),
                model.slice(first, count, step, axis)};
    }

private:
    std::mt19937_64 engine_;
};

/// The shape in which two meet, if they do.
inline std::optional<Words64> meeting(Words64 a, Words64 b) {
    if (a.size() < b.size()) std::swap(a, b);
    b.insert(b.begin(), a.size() - b.size(), 1);
    for (std::size_t axis = 0; axis < a.size(); ++axis) {
        if (a[axis] != b[axis] && a[axis] != 1 && b[axis] != 1) return std::nullopt;
        a[axis] = std::max(a[axis], b[axis]);
    }
    return a;
}

}  // namespace clave::test
