#pragma once

// The leading axes of a product, along which its two factors broadcast.

#include <clave/any_expr.hpp>

#include "graph/attributes.hpp"
#include "runtime/launch.hpp"

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace clave::detail {

/// Where each product of a batch lies in the factors and in the output. Axes are merged where they can be, so
/// most batches have one stride an operand. Each further axis costs a kernel a division.
class Batch {
public:
    enum Operand : std::uint8_t { left, right, output };

    /// Of one product.
    Batch() = default;
    /// Each layout has only its operand's leading axes, which broadcast to the output's.
    explicit Batch(const std::array<Layout, 3>& layouts);

    std::uint64_t count() const;
    /// How many different matrices or vectors an operand has.
    std::uint64_t distinct(Operand operand) const;
    /// Whether all products share their right factor, and their rows, at these strides in the left factor and
    /// the output, go on from one into the next.
    bool is_one_matrix(std::uint64_t rows, std::int64_t left_stride, std::int64_t output_stride) const;
    /// Along the last axis.
    std::int64_t stride(Operand operand) const { return axes_[0].strides[operand]; }
    /// A number that a power of two divides just if it divides all the operand's strides.
    std::int64_t stride_bits(Operand operand) const;
    /// The same, with an operand whose members follow each other at this distance.
    Batch with_dense(Operand operand, std::uint64_t distance) const;
    Batch with_factors_swapped() const;
    Batch with_last_axis(std::uint64_t extent, const std::array<std::int64_t, 3>& strides) const;

    /// BATCH_PARAMETERS, and `BATCH_JUMPS(operand, index)`, which a kernel adds to `index` times its stride.
    /// The operands are named `left`, `right` and `output`.
    std::string definitions() const;
    /// Passes BATCH_PARAMETERS.
    void add_to(Launch& launch) const;

private:
    struct Run {
        std::uint64_t extent = 1;
        std::array<std::int64_t, 3> strides{};
    };

    std::array<Run, Shape::max_rank> axes_{};  ///< the last first
    std::size_t rank_ = 1;
};

/// A view's layout without its last axes.
Layout leading_axes(const AnyView& view, int dropped);
Shape leading_axes(const Shape& shape, int dropped);

/// The shape of a batch of products. `own` says how many last axes of each factor are not the batch's.
Shape batch_shape(std::string_view name, const Shape& a, const Shape& b, std::array<int, 2> own,
                  std::initializer_list<std::uint64_t> last);

/// A factor with one member along each leading axis on which it only repeats, so that evaluating or
/// converting it makes no copies.
AnyExpr without_repeats(AnyExpr factor, int own);

/// The ways to cut a batch of products along its leading axes.
std::vector<Split> batch_splits(const Shape& a, const Shape& b, std::array<int, 2> own);

}  // namespace clave::detail
