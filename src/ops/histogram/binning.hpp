#pragma once

// How a kernel finds an item's bin. Planning that needs no device.

#include <clave/number.hpp>

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

namespace clave::detail {

/// Holds every 64-bit integer and every double exactly, so that any two numbers compare.
using Exact = long double;
Exact to_exact(const Number& number);

/// An item's bin is the last whose lower edge is not above it. The fields are those of bins.cl.
struct Binning {
    enum class Rule : std::uint8_t {
        shift,    ///< integers in bins whose width is a power of two
        nearest,  ///< a float estimate, which only the nearest edge can overrule
        search,   ///< among the edges within `reach` of the estimate
    };
    enum class Edges : std::uint8_t {
        rounded,   ///< NumPy's `linspace`; the words are the doubles `low` and `step`
        rational,  ///< the words are `low`, and the quotient and remainder of the range by the bins
        given,     ///< in an array
    };

    std::uint32_t bins = 0;
    Rule rule = Rule::shift;
    Edges edges = Edges::rounded;
    std::array<std::uint64_t, 3> words{};

    bool counts_nothing = false;
    /// The least and greatest item that count, in the type that items are widened to, and their bins.
    Number first{};
    Number last{};
    std::uint32_t first_bin = 0;
    std::uint32_t last_bin = 0;

    /// The estimate is `(item - first) * scale + offset`, in bins, and is off by less than `margin`.
    double scale = 0;
    float offset = 0;
    float margin = 0;
    std::uint32_t reach = 0;  ///< or the shift
};

/// Refuses more bins than a kernel can number.
std::uint32_t checked_bins(std::string_view operation, std::uint64_t bins);

/// Refuses bounds that are out of order or not finite.
Binning even_bins(DType items, std::uint32_t bins, const Number& low, const Number& high);
/// Refuses edges that decrease. There are at least two.
Binning given_bins(DType items, std::span<const Exact> edges);
/// A bin for each integer from 0.
Binning unit_bins(DType items, std::uint32_t bins);

}  // namespace clave::detail
