#pragma once

// What lookup, reduce and call nodes carry. Whatever the scheduler reads of this must be in the key of
// schedule/cache.cpp.

#include <clave/any_expr.hpp>

#include "core/layout.hpp"
#include "graph/node.hpp"

#include <algorithm>
#include <any>
#include <functional>
#include <string_view>

namespace clave::detail {

struct Body;
struct ScheduledKernel;
struct UserFunction;

/// A shape's axes in some order.
struct AxisList {
    std::array<std::uint8_t, Shape::max_rank> axes{};
    std::size_t size = 0;

    void push_back(int axis) { axes.at(size++) = static_cast<std::uint8_t>(axis); }
    const std::uint8_t* begin() const { return axes.data(); }
    const std::uint8_t* end() const { return axes.data() + size; }
    bool contains(int axis) const { return std::find(begin(), end(), axis) != end(); }
    AxisList without(const AxisList& others) const {
        AxisList rest;
        for (const int axis : *this) {
            if (!others.contains(axis)) rest.push_back(axis);
        }
        return rest;
    }
    friend bool operator==(const AxisList& a, const AxisList& b) { return std::ranges::equal(a, b); }
    /// Puts the axis of the greatest `distance` first; 0, for one that does not move, counts as greatest.
    void sort_by(const auto& distance) {
        const auto is_before = [&](int a, int b) {
            return distance(b) != 0 && (distance(a) == 0 || distance(a) > distance(b));
        };
        for (std::size_t i = 1; i < size; ++i) {
            for (std::size_t j = i; j > 0 && is_before(axes[j], axes[j - 1]); --j)
                std::swap(axes[j - 1], axes[j]);
        }
    }
};

/// A lookup has an axis for each operand after the first, whose items all lie within that axis.
struct Lookup {
    IndexedAxes axes;
    /// Whether they are so only because computing them refuses the others.
    bool is_checked = false;
};

/// How a reduce node combines cells. Its operands are a cell's parts: one, or two for a value and its
/// position, or three for a norm.
struct Reducer {
    enum class Kind : std::uint8_t { plain, mean, norm, argmin, argmax };

    std::string_view name;
    Shape shape;      ///< that the parts broadcast to; never empty
    AxisList axes{};  ///< that go. Cells are combined in row-major order over these
    /// Over all axes, it finishes each row of the last before it combines rows, which can then share reads.
    bool by_rows = false;

    Kind kind = Kind::plain;
    const MapFunction* operation =
        nullptr;  ///< applied to each part, unless there is a function or a position
    std::shared_ptr<const UserFunction> function{};
    DType result{};
    /// Whether the shape of the tree shows in the result, as it does with floats and users' functions.
    bool keeps_order = false;

    void (*run)(ScheduledKernel& kernel, const Device& device) = nullptr;

    std::size_t parts() const { return kind == Kind::norm ? 3 : (operation != nullptr || function ? 1 : 2); }
};

/// One way to run a call in pieces, for files and ranks: the axis along which each operand is cut. These axes
/// have one extent, and a negative one counts from the last.
struct Split {
    static constexpr int whole = 100;  ///< each piece takes all of this operand
    static constexpr int items = 101;  ///< any cut will do, and the piece may come as a vector
    static constexpr int summed = 102;

    std::array<int, most_operands> operands;
    /// The axis along which the pieces' results follow each other, or else they are `summed`.
    int results;
};

/// An operation with kernels of its own. Its checks are done before its node is built.
struct Call {
    struct Result {
        DType dtype;
        Shape shape;
    };

    std::string_view name;
    std::vector<Result> results;
    /// Fills the results, of which one or more has items. It must take every shape from what it is given.
    std::function<void(std::span<const AnyExpr> operands, std::span<const AnyView> results)> run;

    /// Whether an operand may arrive as element-wise work, for a `Sequence`. Else each is a plain view.
    bool fuses = false;
    /// What `run` can write. For any other output, the scheduler gives it a temporary.
    bool writes_strided = false;
    bool writes_in_place =
        false;  ///< over its first operand, which it reads item for item, in row-major order
    /// It may be refused after it has begun to write, and so is never given an array of the user's.
    bool may_fail_late = false;

    /// The best first. With none that fits, its operands are needed whole.
    std::vector<Split> splits{};
    /// One of the types in ops/collectives.hpp, if ranks have an algorithm for it.
    std::any collective{};
    /// If set, it can run with element-wise work in place of the store of its only result. The epilogue has
    /// that result's shape, and its `reduce` step is the item.
    std::function<void(std::span<const AnyExpr> operands, const Body& epilogue)> run_with_epilogue{};
};

}  // namespace clave::detail
