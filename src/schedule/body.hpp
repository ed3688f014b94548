#pragma once

// What one kernel computes for each item: element-wise steps between streams of memory. The scheduler makes a
// body over a shape's own axes, and a kernel's plan then arranges those.

#include "graph/attributes.hpp"
#include "schedule/costs.hpp"

#include <array>
#include <cstdint>
#include <functional>
#include <vector>

namespace clave::detail {

/// A reduction has a kept and a reduced axis even where its shape gives it none.
inline constexpr int most_axes = Shape::max_rank + 1;

/// The axes of more than one item.
AxisList moving_axes(const Shape& shape);

/// How an operand moves from one lane of a vector to the next.
enum class Walk : std::uint8_t {
    unit,
    fixed,
    strided,
    staged,   ///< strided, and read from a copy of its tile
    wrapped,  ///< the lanes run on into the next rows
    cyclic,   ///< the same, where all rows are one, which is read from a copy
};

/// An output, an input or a position, laid over a kernel's axes.
struct Stream {
    enum class Role : std::uint8_t { output, input, position };

    Role role = Role::input;
    DType dtype;
    int buffer = -1;                  ///< of the schedule
    GraphStorage* storage = nullptr;  ///< that buffer, once the kernel is about to run
    std::uint64_t items = 0;          ///< each counted once, and a run of an inner loop as one
    std::int64_t offset = 0;
    std::array<std::int64_t, most_axes> strides{};
    /// Within an inner loop it also moves by this, so many times.
    std::int64_t inner_stride = 0;
    std::uint16_t inner_length = 0;
    /// With these it is a table, which only a lookup reads: each item lies further on by that step's indices.
    IndexedAxes indexed{};
    Walk walk = Walk::unit;
    /// If not 0, a small number that the code knows: a strided walk's stride, or the items in a wrapped
    /// walk's row.
    int period = 0;
    bool is_dense = false;  ///< of an output
    bool is_held = false;   ///< all that its inner loop reads is in a private array
    /// If not null, the variable that counts the turns of a loop, of which each four read one aligned vector.
    const char* quad_turn = nullptr;
    /// The earlier streams whose arguments it shares, if any.
    std::int16_t buffer_from = -1;
    std::int16_t strides_from = -1;

    bool in_memory() const { return role != Role::position; }
    bool is_table() const { return indexed.size != 0; }
    /// Before its body is arranged.
    Layout layout(const Shape& shape) const;
    /// For another shape, in which it moves only along the axes `to`.
    void move_axes(const AxisList& from, const AxisList& to);
    bool moves_like(const Stream& other) const {
        return strides == other.strides && inner_stride == other.inner_stride &&
               inner_length == other.inner_length && indexed == other.indexed;
    }
    bool is_same(const Stream& other) const {
        return buffer == other.buffer && dtype == other.dtype && offset == other.offset && moves_like(other);
    }
};

/// A layout's items, broadcast to a shape.
Stream make_stream(Stream::Role role, DType dtype, int buffer, const Layout& layout, const Shape& shape);

using StepId = std::uint16_t;

/// One value of a body. Operands are earlier steps; for an input or a position, `operands[0]` is its stream.
/// The operands of a lookup are its table's step, which has no value, and its indices.
/// A step of kind `reduce` combines its operands over an inner loop, or else along the row. In an epilogue it
/// has none, and is the next of the kernel's reduced values.
struct Step {
    NodeKind kind = NodeKind::input;
    DType dtype;
    const Node* node = nullptr;  ///< of a map, a constant or a reduction
    std::uint8_t arity = 0;
    std::array<StepId, most_operands> operands{};
    /// Unless 0, it runs in an inner loop of so many turns, or is the reduction that ends one.
    std::uint16_t inner_length = 0;

    const MapFunction* map() const { return kind == NodeKind::map ? node->map : nullptr; }
    const UserFunction* function() const {
        return kind == NodeKind::function ? &node->about<UserFunction>() : nullptr;
    }
    const Reducer& reducer() const { return node->about<Reducer>(); }
    std::span<const StepId> inputs() const { return {operands.data(), arity}; }
    bool reads() const { return kind == NodeKind::input || kind == NodeKind::position; }
    bool is_row_reduction() const { return kind == NodeKind::reduce && inner_length == 0; }
    bool is_inner_reduction() const { return kind == NodeKind::reduce && inner_length != 0; }
    bool is_in_inner_loop() const { return kind != NodeKind::reduce && inner_length != 0; }
    bool may_fault() const { return map() != nullptr && map()->fault != nullptr; }
    bool is_costly() const { return work_of(kind, node) >= call_work; }
};

struct Body {
    Shape shape;
    RecycledVector<Step> steps;
    /// The outputs come first, one for each result, if it has any.
    RecycledVector<Stream> streams;
    RecycledVector<StepId> results;  ///< the step of each

    std::uint64_t count = 0;
    int rank = 0;  ///< after merging the axes that every stream walks as one
    std::array<std::uint64_t, most_axes> extents{};
    int vector_axis = 0;
    int lanes = 1;
    bool gpu_shape = false;
    /// Whether its kernel takes each buffer and each row of strides once, and no stride of 0 or 1.
    bool shares_arguments = false;
    /// Registers can hold an inner loop's items only if its code has every turn.
    bool unrolls_inner_loops = false;

    /// Adds a step that reads a stream, unless it has one, and gives that.
    StepId read(const Stream& stream);
    StepId step_count() const { return static_cast<StepId>(steps.size()); }
    bool writes() const { return !streams.empty() && streams[0].role == Stream::Role::output; }
    bool is_costly() const;
    bool has_inner_loops() const;
    bool has_lookups() const;
    /// For each step, whether it reads a stream of which this holds, or depends on one that does.
    std::vector<bool> steps_that_read(const std::function<bool(const Stream&)>& holds) const;
    std::uint32_t turns_in_code(std::uint32_t inner_length) const {
        return unrolls_inner_loops ? std::max(inner_length, 1U) : unrolled_turns(inner_length);
    }
    /// The size of its code, for one lane.
    std::uint32_t work() const;
    /// The most items that an input has.
    std::uint64_t input_items() const;
    /// Whether its code may raise an error.
    bool may_fault() const;
    /// A stream with the strides that it has on the whole, for choosing how to go through it. A table's
    /// indices are taken to count up.
    Stream as_walked(const Stream& stream) const;
    /// Division is several times faster in 32 bits.
    bool has_narrow_index() const { return count <= INT32_MAX; }
    bool takes_stride(const Stream& stream, int axis) const {
        return axis != vector_axis || (stream.walk != Walk::unit && stream.walk != Walk::fixed);
    }
    /// Calls `visit(axis, stride)` for each that it takes. An inner loop's axis is -1, and the indexed ones
    /// are below that.
    void for_strides(const Stream& stream, const auto& visit) const {
        for (int axis = 0; axis < rank; ++axis) {
            if (takes_stride(stream, axis)) visit(axis, stream.strides[axis]);
        }
        if (stream.inner_length != 0) visit(-1, stream.inner_stride);
        for (std::size_t i = 0; i < stream.indexed.size; ++i)
            visit(-2 - static_cast<int>(i), stream.indexed.axes[i].stride);
    }
    /// Whether such a stride is an argument of its own.
    bool passes(const Stream& stream, std::int64_t stride) const {
        return !shares_arguments || (stream.strides_from < 0 && stride != 0 && stride != 1);
    }
};

}  // namespace clave::detail
