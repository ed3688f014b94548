#pragma once

// Seeded programs of the kinds that the scheduler merges, and the comparison of their bits with the unfused.

#include "support/support.hpp"

#include <clave/opencl.hpp>

#include <algorithm>
#include <cmath>
#include <cstring>

namespace clave::test {

/// The device under test again, storing every node.
inline const Device& unfused_device() {
    static const Device unfused = [] {
        // NOLINTBEGIN(concurrency-mt-unsafe): no other thread of the test runs
        const char* given = std::getenv("CLAVE_TESTING");
        const std::string overrides = given != nullptr ? given : "";
        cl_command_queue queue =
            clCreateCommandQueue(opencl::context(dev()), opencl::device(dev()), 0, nullptr);
        setenv("CLAVE_TESTING", (overrides + ",fuses=0").c_str(), 1);
        Device device = opencl::adopt(queue);
        setenv("CLAVE_TESTING", overrides.c_str(), 1);
        // NOLINTEND(concurrency-mt-unsafe)
        clReleaseCommandQueue(queue);
        return device;
    }();
    return unfused;
}

class FusedProgram {
public:
    enum Kind : std::uint8_t { rows, pairs, forces, stencil };

    /// No array has many more than `most_items`.
    FusedProgram(Device device, Kind kind, std::uint64_t seed, std::uint64_t most_items)
        : device_(std::move(device)), engine_(seed), most_items_(most_items) {
        using enum ScalarType;
        dtype_ = one_of({float32, float32, float32, float32, device_.info().has_double ? float64 : float32,
                         int32, int16});
        switch (kind) {
            case rows: make_rows(); break;
            case pairs: make_pairs(); break;
            case forces: make_forces(); break;
            case stencil: make_stencil(); break;
        }
    }

    /// The bytes of each result, in which all NaNs are one.
    std::vector<std::vector<std::byte>> run() {
        values_.clear();
        std::vector<AnyView> arrays{target_};
        if (results_[0].shape() == target_.shape() && results_[0].dtype() == dtype_ && below(3) == 0) {
            results_.resize(1);
            text = explain(results_) + "in place";
            target_.assign(std::move(results_[0]));
        } else {
            text = explain(results_);
            for (const AnyArray& result : compute(std::move(results_))) arrays.emplace_back(result);
        }
        std::vector<std::vector<std::byte>> all;
        for (const AnyView& array : arrays) {
            array.copy_to(std::span(all.emplace_back(array.size() * array.dtype().size())));
            if (array.dtype() == ScalarType::float32) unify_nans<float>(all.back());
            if (array.dtype() == ScalarType::float64) unify_nans<double>(all.back());
        }
        return all;
    }

    std::string text;

private:
    using Extents = std::vector<std::uint64_t>;

    std::uint64_t below(std::uint64_t limit) { return engine_() % limit; }
    template <class T>
    T one_of(std::initializer_list<T> choices) {
        return choices.begin()[below(choices.size())];
    }
    std::uint64_t extent(std::uint64_t most) {
        for (;;) {
            const auto chosen = one_of<std::uint64_t>(
                {1, 2, 3, 4, 7, 12, 16, 31, 33, 64, 100, 257, 520, 1001, 1024, 4099, 9000, 40000, 70001});
            if (chosen <= std::max<std::uint64_t>(most, 3)) return chosen;
        }
    }

    template <class T>
    static void unify_nans(std::vector<std::byte>& bytes) {
        for (std::size_t i = 0; i < bytes.size(); i += sizeof(T)) {
            T item;
            std::memcpy(&item, &bytes[i], sizeof item);
            if (std::isnan(item)) std::memset(&bytes[i], 0xFF, sizeof item);
        }
    }

    /// Now and then it lies at an odd offset, or the other way round.
    AnyView array(Extents extents) {
        const std::uint64_t lie = below(8);
        if (lie == 0) std::ranges::reverse(extents);
        if (lie == 1) ++extents.back();
        const Shape shape(extents);
        std::vector<float> items = random_values<float>(shape.size(), engine_());
        for (float& item : items) item *= dtype_.is_float() ? 1.0F : 1000.0F;
        const AnyView whole = AnyArray(AnyExpr(upload(device_, items, shape)).cast(dtype_));
        if (lie == 1) return whole.slice(1, static_cast<std::int64_t>(extents.back()), 1, Axis{-1});
        return lie == 0 ? whole.transpose() : whole;
    }

    AnyExpr recent() { return values_[values_.size() - 1 - below(std::min<std::size_t>(values_.size(), 3))]; }

    AnyExpr mapped(const AnyExpr& a, const AnyExpr& b) {
        if (dtype_.is_float() && below(8) == 0) return AnyExpr::call("add", {AnyExpr::call("tanh", {a}), b});
        return AnyExpr::call(one_of({"add", "subtract", "subtract", "multiply", "multiply", "maximum"}),
                             {a, b});
    }

    AnyExpr reduced(const AnyExpr& values, const Axes& axes, bool keeps) {
        using enum Reduction;
        const Reduction how = dtype_.is_float()
                                  ? one_of({sum, sum, sum, mean, mean, max, min, norm, argmax, prod})
                                  : one_of({sum, sum, max, min, argmin, any});
        return detail::reduction(values, how, {.axis = axes, .keepdims = keeps}).cast(dtype_);
    }

    /// Maps, and reductions of those that still have every axis.
    void go_on(const Axes& axes, std::uint64_t steps) {
        const AnyExpr first = values_.back();
        for (; steps > 0; --steps) {
            const AnyExpr a = recent();
            const AnyExpr whole = a.shape() == first.shape() ? a : first;
            const AnyExpr other = below(2) == 0 ? reduced(whole, axes, true) : values_[below(values_.size())];
            values_.push_back(below(4) == 0 && other.shape() != first.shape() ? other : mapped(a, other));
        }
        results_.push_back(values_.back());
        while (below(3) == 0) results_.push_back(below(2) == 0 ? recent() : reduced(first, axes, false));
    }

    void make_rows() {
        const std::uint64_t length = extent(most_items_);
        const std::uint64_t before = below(3) == 0 ? 1 : extent(most_items_ / length);
        const std::uint64_t after = below(2) == 0 ? 1 : extent(most_items_ / length / before);
        values_ = {array({length, 1}), array({before, 1, after}), array({before, length, after})};
        values_.emplace_back(target_ = array({before, length, after}));
        go_on(below(6) == 0 ? Axes{1, 2} : Axes{1}, 2 + below(5));
    }

    void make_pairs() {
        const auto dimension = one_of<std::uint64_t>({1, 2, 3, 7, 16, 21, 70});
        const std::uint64_t first = 4 + extent(most_items_ / dimension / 16);
        const std::uint64_t second = 4 + extent(4 * most_items_ / dimension / first);
        const AnyExpr a = array({first, 1, dimension});
        const AnyExpr b = array({second, dimension});
        target_ = array({first, second});
        const AnyExpr difference = AnyExpr::call("subtract", {a, b});
        values_ = {array({second}), array({first, 1})};
        values_.push_back(reduced(mapped(difference, below(2) == 0 ? difference : a), Axes{2}, false));
        const auto axes = one_of({Axes{1}, Axes{1}, Axes{0}, Axes{0, 1}});
        go_on(axes, below(4));
        if (below(2) == 0) results_ = {reduced(mapped(values_.back(), values_[2]), axes, false)};
    }

    /// The components of a vector share the work on each pair's distance.
    void make_forces() {
        const std::uint64_t dimension = 2 + below(3);
        const std::uint64_t second = 4 + extent(most_items_ / 1000);
        const std::uint64_t first = most_items_ / dimension / second;
        const AnyExpr a = array({first, 1, dimension});
        const AnyExpr difference = AnyExpr::call("subtract", {a, array({second, dimension})});
        target_ = array({first, dimension});
        const AnyExpr distance = reduced(mapped(difference, difference), Axes{2}, true);
        const AnyExpr weight = mapped(distance, array({second, 1}));
        results_ = {reduced(mapped(difference, weight), Axes{1}, false)};
    }

    void make_stencil() {
        const std::int64_t reach = 1 + static_cast<std::int64_t>(below(3));
        Extents inner{extent(most_items_ / 64)};
        inner.push_back(extent(most_items_ / inner[0] / 4));
        if (below(2) == 0) inner.push_back(extent(most_items_ / inner[0] / inner[1] / 4));
        Extents outer = inner;
        for (std::uint64_t& each : outer) each += reach;
        const AnyView grid = array(outer);
        AnyExpr total = target_ = array(inner);
        for (std::uint64_t points = 3 + below(7); points > 0; --points) {
            AnyView point = grid;
            for (int axis = 0; axis < grid.shape().rank(); ++axis) {
                const auto start = static_cast<std::int64_t>(below(2) * below(reach + 1));
                point =
                    point.slice(start, start + static_cast<std::int64_t>(below(12) == 0 ? 1 : inner[axis]), 1,
                                Axis{axis});
            }
            total = mapped(total, point);
            if (results_.size() < 2 && below(8) == 0) results_.push_back(total);
        }
        results_.insert(results_.begin(), total);
    }

    Device device_;
    std::mt19937_64 engine_;
    std::uint64_t most_items_;
    DType dtype_;
    AnyView target_;
    std::vector<AnyExpr> values_;
    std::vector<AnyExpr> results_;
};

inline void expect_bits_of_unfused(FusedProgram::Kind kind, std::uint64_t seed, std::uint64_t most_items) {
    FusedProgram fused(dev(), kind, seed, most_items);
    const auto results = fused.run();
    EXPECT_TRUE(results == FusedProgram(unfused_device(), kind, seed, most_items).run())
        << "seed " << seed << ":\n"
        << fused.text;
}

}  // namespace clave::test
