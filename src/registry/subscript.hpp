#pragma once

// NumPy's subscripts, laid over a layout.

#include "ops/indexing/selection.hpp"
#include "registry/arguments.hpp"

namespace clave::detail {

/// For the refusal in a compiled function.
inline constexpr std::string_view counting_a_mask =
    "counting what a mask picks, which where(mask, x, y) spares,";

class Subscript {
public:
    /// The keys are what the variadic parameter took. It refuses those that do not fit the layout's shape.
    Subscript(const Arguments& given, const Layout& layout);

    /// Whether it has only integers, slices, None and ..., and so gives a view.
    bool is_basic() const { return arrays_.empty(); }
    /// With those applied, and without the axes that arrays index.
    const Layout& rest() const { return rest_; }

    /// Its integer array or its mask, if it has no other array. Else null.
    const AnyExpr* only_array() const { return arrays_.size() == 1 ? &arrays_[0].items : nullptr; }
    /// Where the axes that its arrays pick go among the rest.
    int place() const { return place_; }
    /// The rest, with the axes of its only array's mask there.
    Layout with_masked_axes() const;

    /// It waits to count each mask. Outside a trace it also waits to refuse a bad index.
    Selection selection() const;

private:
    struct Array {
        AnyExpr items;
        Layout axes;  ///< that it indexes
    };

    Layout rest_;
    std::vector<Array> arrays_;
    int place_ = 0;
};

}  // namespace clave::detail
