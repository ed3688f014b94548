#pragma once

#include <clave/reduce.hpp>

#include <optional>
#include <vector>

namespace clave::detail {

/// A reduction over all items, or along the first axis, of rows that come in pieces. Joining the pieces'
/// results pairwise continues the tree that each was reduced in.
class CLAVE_API Partials {
public:
    /// The result so far, and for `argmin` and `argmax` its positions.
    using Cells = std::vector<AnyView>;

    /// Adds up results that are computed elsewhere.
    Partials() = default;
    /// `shape` is that of all the rows, which has items.
    Partials(Reduction how, const ReduceOptions& options, const Shape& shape, DType dtype,
             const Device& device);
    Partials(AnyFunction combine, const ReduceOptions& options, const Shape& shape, DType dtype);

    /// `first` is the piece's first row, or without an axis its first item.
    Cells of(const AnyExpr& piece, std::uint64_t first) const;
    /// Cells of the right types and shape, to receive into.
    Cells blank(const Device& device) const;
    Cells join(const Cells& earlier, const Cells& later) const;
    AnyView finish(const Cells& cells) const;

    const Shape& shape() const { return shape_; }

private:
    bool finds_position() const { return how_ == Reduction::argmin || how_ == Reduction::argmax; }

    Reduction how_ = Reduction::sum;
    std::optional<AnyFunction> combine_;
    ReduceOptions options_;
    Shape shape_;  ///< of a cell
    std::uint64_t count_ = 0;
    DType cell_;
    DType result_;
};

}  // namespace clave::detail
