// Whole programs on the device: random ones against NumPy's eager order, and fused floats against unfused.

#include "support/eager.hpp"
#include "support/fused_programs.hpp"

namespace clave::test {
namespace {

/// Names for arrays, some of them pending, and for expressions.
class RandomProgram {
public:
    explicit RandomProgram(std::uint64_t seed) : dice_(seed) {
        for (int i = 0; i < 2; ++i) add_array();
    }

    void step() {
        const Word kind = dice_.below(16);
        const auto [a, model] = value();
        if (kind < 4) {
            const auto [b, other] = value();
            if (const auto both = meeting(model.extents, other.extents); both && Shape(*both).size() < 500)
                name(AnyExpr::call("add", {a, b}), model.map(other, *both, std::plus()));
        } else if (kind < 6) {
            const auto [view, part] = dice_.view(a, model, true);
            name(view, part);
        } else if (kind < 8) {
            const auto [array, items] = dice_.one_of(arrays_);
            arrays_.push_back(dice_.view(array, items, array.is_contiguous()));
        } else if (kind < 10) {
            const auto bits = static_cast<unsigned>(dice_.below(1U << model.extents.size()));
            Axes axes;
            for (int axis = 0; axis < a.shape().rank(); ++axis) {
                if ((bits >> axis & 1U) != 0) axes.push_back(axis);
            }
            name(detail::reduction(a, Reduction::sum, {.axis = axes, .keepdims = true}), model.sum(bits));
        } else if (kind < 14) {
            write(a, model);
        } else if (kind == 14) {
            const auto [b, other] = value();
            std::vector<AnyArray> results = compute(std::vector{a, b});
            arrays_.emplace_back(results[0], model.copy());
            arrays_.emplace_back(results[1], other.copy());
        } else {
            add_array();
        }
        if (arrays_.size() > 4) check_and_drop(arrays_);
        if (expressions_.size() > 3) check_and_drop(expressions_);
    }

    void finish() {
        while (!expressions_.empty()) check_and_drop(expressions_, true);
        while (!arrays_.empty()) check_and_drop(arrays_, true);
    }

private:
    void add_array() {
        const Eager model = dice_.array();
        arrays_.emplace_back(upload(dev(), model.items(), model.shape()), model);
    }

    std::pair<AnyExpr, Eager> value() {
        if (!expressions_.empty() && dice_.below(2) == 0) return dice_.one_of(expressions_);
        const auto& [array, model] = dice_.one_of(arrays_);
        return {array, model.copy()};
    }

    void name(const AnyExpr& value, const Eager& model) {
        dice_.below(2) == 0 ? void(expressions_.emplace_back(value, model.copy()))
                            : void(arrays_.emplace_back(AnyArray::pending(value), model.copy()));
    }

    void write(const AnyExpr& value, const Eager& model) {
        const auto& [target, items] = dice_.one_of(arrays_);
        if (meeting(items.extents, model.extents) != items.extents) {
            const Word position = dice_.below(items.places.size());
            target.set(position, &position);
            (*items.memory)[items.places[position]] = position;
        } else if (dice_.below(2) == 0) {
            target.assign(value);
            items.assign(model);
        } else {
            target.assign(AnyExpr::call("add", {target, value}));
            items.assign(items.map(model, items.extents, std::plus()));
        }
    }

    void check_and_drop(auto& names, bool always = false) {
        const auto chosen = names.begin() + static_cast<std::ptrdiff_t>(dice_.below(names.size()));
        if (always || dice_.below(2) == 0) {
            Words64 items(chosen->second.places.size());
            chosen->first.copy_to(std::as_writable_bytes(std::span(items)));
            EXPECT_EQ(items, chosen->second.items());
        }
        names.erase(chosen);
    }

    Dice dice_;
    std::vector<std::pair<AnyView, Eager>> arrays_;
    std::vector<std::pair<AnyExpr, Eager>> expressions_;
};

TEST(RandomPrograms, HaveTheirEagerValues) {
    for (std::uint64_t seed = 0; seed < (is_thorough() ? 60 : 3) && !HasFailure(); ++seed) {
        SCOPED_TRACE(seed);
        RandomProgram program(seed);
        for (int i = 0; i < 40; ++i) program.step();
        program.finish();
    }
}

TEST(ReduceFused, HasTheBitsOfTheUnfused) {
    using Matrix = const Array<float>&;
    const std::vector<std::function<Expr<float>(Matrix, Matrix)>> programs{
        [](Matrix a, Matrix /*b*/) { return sum(a * a, Axis{1}) * a.slice(2, 3, Axis{1}).reshape(-1) + 1; },
        [](Matrix a, Matrix b) { return sqrt(abs(mean(a, Axis{0}) - b.slice(1, 2))); },
        [](Matrix a, Matrix b) { return sum(a.transpose() * b.transpose() + 1, keepdims); },
        [](Matrix a, Matrix b) {
            return sum(a * b.reshape({b.shape()[1], -1}).transpose(), keepdims);
        },
        [](Matrix a, Matrix b) {
            return norm((a + b).reshape({4, -1, 3}).transpose(), Axes{2, 0}).slice(1, 5) * 2;
        },
        [](Matrix a, Matrix b) {
            return sum(a.reshape({4, 3, -1}).transpose(), Axis{1}) * b.slice(0, 1).slice(0, 4, Axis{1});
        },
    };
    const Device& unfused = unfused_device();
    for (const Shape& shape : {Shape(300, 516), Shape(36, 70001)}) {
        const std::vector<float> a = random_values<float>(shape.size(), 1);
        const std::vector<float> b = random_values<float>(shape.size(), 2);
        for (std::size_t i = 0; i < programs.size() && (is_thorough() || shape[0] == 300 || i < 1); ++i) {
            std::array<std::vector<float>, 2> results;
            std::array<std::size_t, 2> lengths{};
            for (const int side : {0, 1}) {
                const Device& device = side == 0 ? dev() : unfused;
                const Expr<float> value = programs[i](upload(device, a, shape), upload(device, b, shape));
                lengths[side] = explain(value).size();
                results[side] = value.to_vector();
            }
            EXPECT_LT(lengths[0], lengths[1]) << i;
            EXPECT_TRUE(results[0] == results[1]) << i << " " << shape.to_string();
        }
    }
}

TEST(ReduceFused, StoringTheOperandChangesNoBit) {
    const Array<float> x = upload(dev(), random_values<float>(std::size_t{300} * 517, 4), {300, 517});
    const Array<float> tripled(AnyArray::pending(x.transpose() * 3));
    const auto sums = [&] { return std::pair(sum(tripled), sum(tripled.slice(1, 400))); };
    const auto pending = sums();
    compute_pending(std::vector<AnyView>{tripled});
    EXPECT_EQ(sums(), pending);
}

TEST(ReduceFused, AnEpilogueTakesVectorsAndServesAnOperation) {
    const Array<float> x = iota<float>(dev(), {3, 40});
    const Function<float(float, float2)> scaled("float scaled(float s, float2 by) { return s * by.y; }",
                                                "scaled");
    EXPECT_EQ(scaled(sum(x, Axis{0}), float2{0, 2}).to_vector(),
              tabulate<float>(40, [](int i) { return 6 * i + 240; }));

    const Expr<float> some = Expr<float>(sum(x, Axis{0})).slice(0, 4);
    const Expr<bool> large = [&] {
        const Expr<float> twice = some * 2;
        return twice > mean(twice, Axis{0});
    }();
    EXPECT_EQ(compress(large, some).to_vector(), (std::vector<float>{126, 129}));
}

TEST(ReduceFused, TakesSeveralAxesAndKeepsThem) {
    const Eager model = Eager::of({5, 37, 3, 18}, random_values<Word>(std::size_t{5} * 37 * 3 * 18, 3));
    const Array<Word> a = upload(dev(), model.items(), model.shape());
    const auto sums = sum(a, Axes{-2, 0}, keepdims);
    EXPECT_EQ(sums.shape(), Shape(1, 37, 1, 18));
    EXPECT_EQ(sums.to_vector(), model.sum(0b0101).items());
    EXPECT_EQ(sum(a, Axes{}).to_vector(), model.items());

    // The last vector of these outputs overlaps the one before, and must not be added twice.
    Array<Word> total = sum(a, Axes{0, 1, 2});
    total += sum(a, Axes{0, 1, 2});
    EXPECT_EQ(total.to_vector(),
              model.sum(0b0111).map(model.sum(0b0111), {1, 1, 1, 18}, std::plus()).items());

    const Array<int> marked = upload<int>(dev(), {0, 0, 0, 9, 0, 0, 0, 0, 0, 0, 7, 0}, {2, 2, 3});
    EXPECT_EQ(argmax(marked.transpose(), Axes{1, 0}).to_vector(), (std::vector<std::int64_t>{1, 3}));
    EXPECT_EQ(argmax(marked, Axes{2, 1}).to_vector(), (std::vector<std::int64_t>{3, 4}));
    EXPECT_TRUE(refuses([&] { sum(a, Axes{1, -3}); }, {"sum", "axis -3", "twice"}));
}

TEST(ReduceFused, SoftmaxOfHugeNumbersIsExact) {
    const Array<float> x = upload<float>(dev(), {0.3F, 0.7F, -1.1F}, {1, 3});
    const Expr<float> scaled = x * 3.3e13F;
    const Expr<float> e = exp(scaled - max(scaled, Axis{1}, keepdims));
    EXPECT_EQ((e / sum(e, Axis{1}, keepdims)).to_vector(), (std::vector<float>{0, 1, 0}));
}

}  // namespace
}  // namespace clave::test
