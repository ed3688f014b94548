#pragma once

// What one kernel computes for each item: element-wise steps between streams of memory. The scheduler makes a
// body over a shape's own axes, and a kernel's plan then arranges those.

#include "graph/attributes.hpp"

#include <array>
#include <cstdint>
#include <vector>

namespace clave::detail {

/// A reduction has a kept and a reduced axis even where its shape gives it none.
inline constexpr int most_axes = Shape::max_rank + 1;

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
    std::uint64_t items = 0;          ///< each counted once
    std::int64_t offset = 0;
    std::array<std::int64_t, most_axes> strides{};
    Walk walk = Walk::unit;
    /// If not 0, a small number that the code knows: a strided walk's stride, or the items in a wrapped
    /// walk's row.
    int period = 0;
    bool is_dense = false;  ///< of an output

    bool in_memory() const { return role != Role::position; }
    /// Before its body is arranged.
    Layout layout(const Shape& shape) const;
};

/// A layout's items, broadcast to a shape.
Stream make_stream(Stream::Role role, DType dtype, int buffer, const Layout& layout, const Shape& shape);

/// One value of a body. Operands are earlier steps; for an input or a position, `operands[0]` is its stream.
/// In a reduction's epilogue, a step of kind `reduce` is the reduced value.
struct Step {
    NodeKind kind = NodeKind::input;
    DType dtype;
    const Node* node = nullptr;  ///< of a map or a constant
    std::uint8_t arity = 0;
    std::array<std::uint8_t, most_operands> operands{};

    const MapFunction* map() const { return kind == NodeKind::map ? node->map : nullptr; }
    const UserFunction* function() const {
        return kind == NodeKind::function ? &node->about<UserFunction>() : nullptr;
    }
    bool is_costly() const {
        return kind == NodeKind::function || (kind == NodeKind::map && node->map->is_costly);
    }
};

struct Body {
    Shape shape;
    std::vector<Step> steps;
    /// The outputs come first, one for each result, if it has any.
    std::vector<Stream> streams;
    std::vector<std::uint8_t> results;  ///< the step of each

    std::uint64_t count = 0;
    int rank = 0;  ///< after merging the axes that every stream walks as one
    std::array<std::uint64_t, most_axes> extents{};
    int vector_axis = 0;
    int lanes = 1;
    bool gpu_shape = false;

    /// Adds a step that reads a stream, unless it has one, and gives that.
    std::uint8_t read(const Stream& stream);
    bool writes() const { return !streams.empty() && streams[0].role == Stream::Role::output; }
    bool is_costly() const;
    /// The error that its code may raise, or null.
    const char* fault() const;
    /// Division is several times faster in 32 bits.
    bool has_narrow_index() const { return count <= INT32_MAX; }
    bool takes_stride(const Stream& stream, int axis) const {
        return axis != vector_axis || (stream.walk != Walk::unit && stream.walk != Walk::fixed);
    }
};

}  // namespace clave::detail
