#pragma once

#include <clave/any_array.hpp>

#include "graph/attributes.hpp"

#include <optional>
#include <vector>

namespace clave::detail {

/// A reduction along a cut axis, or a call whose pieces' results add up. Joining the pieces' results pairwise
/// continues the tree that each was reduced in.
class Partials {
public:
    /// The result so far, and for `argmin` and `argmax` its positions.
    using Cells = std::vector<AnyView>;

    /// Adds up results that are computed elsewhere.
    Partials() = default;
    /// For a reduce node or a call's result.
    explicit Partials(const Node& node);

    /// Takes a piece of each of the node's operands.
    CLAVE_API Cells of(std::vector<AnyExpr> pieces) const;
    CLAVE_API Cells join(const Cells& earlier, const Cells& later) const;
    CLAVE_API AnyView finish(const Cells& cells) const;

    /// Those of the cells.
    std::vector<Call::Result> types;

private:
    std::optional<Reducer> reducer_;
    std::optional<Call> call_;
    std::optional<DType> rounded_to_;
    std::size_t result_index_ = 0;
};

}  // namespace clave::detail
