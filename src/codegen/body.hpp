#pragma once

#include "graph/node.hpp"

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace clave::detail {

/// A reduction has a kept and a reduced axis even where its shape gives it none.
inline constexpr int most_axes = Shape::max_rank + 1;

/// Below this many items no special form is worth compiling.
inline constexpr std::uint64_t least_for_a_form = 1 << 14;

/// How an operand moves from one lane of a vector to the next.
enum class Walk : std::uint8_t {
    unit,
    fixed,
    strided,
    staged,   ///< strided, and read from a copy of its tile
    wrapped,  ///< the lanes run on into the next rows
    cyclic,   ///< the same, where all rows are one, which is read from a copy
};

/// The output, an input or a position, laid over a kernel's axes.
struct Stream {
    const Node* node = nullptr;  ///< null for the output
    DType dtype;
    Walk walk = Walk::unit;
    std::int64_t offset = 0;
    std::array<std::int64_t, most_axes> strides{};
    /// If not 0, a small number that the code knows: a strided walk's stride, or the items in a wrapped
    /// walk's row.
    int period = 0;

    bool in_memory() const { return node == nullptr || node->kind == NodeKind::input; }
};

/// One value of a kernel's body. Operands are earlier steps; for a leaf, `operands[0]` is its stream.
struct Step {
    const Node* node = nullptr;
    std::array<std::uint8_t, most_operands> operands{};
};

/// Graphs flattened over a shape: what the kernels that write items and those that reduce them have in
/// common.
struct Body {
    std::vector<Step> steps;
    std::vector<Stream> streams;
    std::uint64_t count = 0;
    int rank = 0;  ///< after merging the axes that every stream walks as one
    std::array<std::uint64_t, most_axes> extents{};
    int vector_axis = 0;
    int lanes = 1;
    bool gpu_shape = false;

    /// Division is several times faster in 32 bits.
    bool has_narrow_index() const { return count <= INT32_MAX; }
    /// The error that its code may raise, or null.
    const char* fault() const {
        for (const Step& step : steps) {
            if (step.node->operation != nullptr && step.node->operation->fault != nullptr)
                return step.node->operation->fault;
        }
        return nullptr;
    }
    bool takes_stride(const Stream& stream, int axis) const {
        return axis != vector_axis || (stream.walk != Walk::unit && stream.walk != Walk::fixed);
    }
};

/// A shape's axes in some order.
struct AxisList {
    std::array<std::uint8_t, Shape::max_rank> axes{};
    std::size_t size = 0;

    void push_back(int axis) { axes.at(size++) = static_cast<std::uint8_t>(axis); }
    const std::uint8_t* begin() const { return axes.data(); }
    const std::uint8_t* end() const { return axes.data() + size; }
    /// Puts them as a stream lies in memory, the slowest first.
    void sort_by(const Stream& stream);
};

Stream make_stream(const Node* node, DType dtype, const Layout& layout, const Shape& shape);

/// Adds a node after its operands, once however often it is reached, and gives its step.
std::uint8_t add_step(Body& body, const Node& node, const Shape& shape);

/// Replaces the shape's axes with these groups of them, merging within a group where it can. An empty group
/// becomes an axis of one item. Gives how many axes the first group has.
int arrange_axes(Body& body, const Shape& shape, std::span<const AxisList> groups);

/// Sets the vector axis, and each stream's walk along it.
void walk_along(Body& body, int axis);

/// Gives a period to each strided input of a CPU's kernel whose lanes are at most four items apart.
void find_short_strides(Body& body);

/// Whether every vector that a stream is asked for starts at a multiple of `lanes`, as a GPU's load needs.
bool is_aligned(const Body& body, const Stream& stream, int lanes);

/// How many lanes fit so many bytes of the widest stream; 1 if something in the body has no vector form.
int widest_lanes(const Body& body, std::uint64_t vector_bytes);

/// Adds all that the body's source depends on, which is no length and no value.
void add_to_key(const Body& body, std::string& key);

/// Adds small numbers to a key, a byte each.
void add_bytes(std::string& key, auto... values) { (key.push_back(static_cast<char>(values)), ...); }

}  // namespace clave::detail
