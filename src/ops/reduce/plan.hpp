#pragma once

#include "codegen/body.hpp"
#include "tuning/tuning.hpp"

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace clave::detail {

/// How cells are combined. A cell has one part, or two for a value and its position, or three for a norm.
struct Reducer {
    enum class Kind : std::uint8_t { plain, mean, norm, argmin, argmax };

    Kind kind = Kind::plain;
    const MapFunction* operation =
        nullptr;  ///< applied to each part, unless there is a function or a position
    const UserFunction* function = nullptr;
    DType result;
    /// Whether the shape of the tree shows in the result, as it does with floats and users' functions.
    bool keeps_order = false;
};

/// One pass of a reduction: each segment of each output's items becomes one cell.
/// The kept axes come first, and the reduced ones after them.
struct ReducePlan : Body {
    std::vector<std::uint8_t> parts;  ///< the step of each
    int kept_rank = 1;
    /// A vector's lanes are different outputs, rather than items of one.
    bool across = false;
    /// On a GPU, neighbouring work-items read neighbouring vectors.
    bool interleaved = false;
    /// Of all the axes to reduce, this pass takes only the last, so that neighbouring rows can share their
    /// reads.
    bool by_rows = false;
    /// Where each output lies, over the original shape.
    std::array<std::int64_t, Shape::max_rank> output_strides{};

    std::uint64_t outputs = 1;
    std::uint64_t length = 1;
    std::uint64_t segment_length = 1;  ///< a power of two, so that the passes together make one tree
    std::uint64_t segments = 1;

    std::uint64_t groups = 1;
    std::uint64_t group_size = 1;
    std::uint32_t share =
        1;                   ///< work-items for one segment on a GPU, and segments for one work-item on a CPU
    std::uint64_t room = 1;  ///< cells: of each work-item in local memory, or of a CPU's strip across
};

/// Plans a non-empty shape, to which each part broadcasts. Without an axis it is reduced whole.
ReducePlan plan_reduction(std::span<const NodePtr> parts, const Shape& shape, std::optional<int> axis,
                          const Reducer& reducer, const Tuning& tuning);

/// Equal for passes with the same source.
std::string reduction_key(const ReducePlan& plan, const Reducer& reducer, bool is_last);

/// The kernel `clave_reduce`. After the body's parameters it takes `outputs`, `length`, `segment_length`,
/// `segments`, `share`, the outputs' offset, and a buffer for each part, or in the last pass one for the
/// result and a mean's divisor.
std::string reduction_source(const ReducePlan& plan, const Reducer& reducer, bool is_last);

}  // namespace clave::detail
