#pragma once

#include "expr/graph.hpp"
#include "tuning/tuning.hpp"

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace clave::detail {

/// How an operand moves along the innermost axis.
enum class Walk : std::uint8_t { unit, fixed, strided };

/// The output, an input or a position, laid over the plan's axes.
struct Stream {
    const Node* node = nullptr;  ///< null for the output
    DType dtype;
    Walk walk = Walk::unit;
    std::int64_t offset = 0;
    std::array<std::int64_t, Shape::max_rank> strides{};

    bool in_memory() const { return node == nullptr || node->kind == NodeKind::input; }
};

/// One value of the kernel's body. Operands are earlier steps; for a leaf, `operands[0]` is its stream.
struct Step {
    const Node* node = nullptr;
    std::array<std::uint8_t, most_operands> operands{};
};

/// A graph flattened for one output: everything needed to generate its kernel and to launch it.
struct Plan {
    std::vector<Step> steps;      ///< the last is the result
    std::vector<Stream> streams;  ///< the first is the output
    std::uint64_t count = 0;
    int rank = 1;  ///< after merging the axes that every stream walks as one
    std::array<std::uint64_t, Shape::max_rank> extents{};

    bool gpu_shape = false;
    std::uint64_t per_group = 1;
    int lanes = 1;
    bool bypasses_cache = false;

    /// Division is several times faster in 32 bits.
    bool has_narrow_index() const { return rank > 1 && count <= INT32_MAX; }
    /// How many strides of a stream the kernel takes as arguments.
    int stride_count(const Stream& stream) const { return stream.walk == Walk::strided ? rank : rank - 1; }
    /// Equal for plans with the same source. It holds no lengths and no values.
    std::string key() const;
};

/// Plans writing a non-empty `output`, to whose shape the root broadcasts. `storage` is the output's.
Plan make_plan(const Node& root, const Layout& output, const Storage* storage, const Tuning& tuning);

}  // namespace clave::detail
