#include "ops/histogram/binning.hpp"

#include "core/fail.hpp"
#include "core/int128.hpp"
#include "types/types.hpp"

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>
#include <cstring>
#include <functional>
#include <limits>

namespace clave::detail {
namespace {

static_assert(std::numeric_limits<Exact>::digits >= 64);

/// Kernels widen the narrow integers.
ScalarType widened(DType items) { return items.size() < 4 ? ScalarType::int32 : items.scalar(); }

/// The nearest `T` that is not below the number, or with `down` not above it, or else the end of its range.
template <class T>
T rounded(Exact number, bool down) {
    using Limits = std::numeric_limits<T>;
    if constexpr (std::is_floating_point_v<T>) {
        const auto near = static_cast<T>(number);
        if (down ? near <= number : near >= number) return near;
        return std::nextafter(near, down ? -Limits::infinity() : Limits::infinity());
    } else {
        const Exact whole = down ? std::floor(number) : std::ceil(number);
        return static_cast<T>(std::clamp<Exact>(whole, Limits::min(), Limits::max()));
    }
}

/// Sets which items count, and their first and last bin. Kernels trust only the edges between those two, so
/// the others may overflow the items' type.
void set_ends(Binning& binning, DType items, Exact high, const std::function<Exact(std::uint32_t)>& edge) {
    const Exact low = edge(0);
    visit_type(widened(items), [&]<class T>(T /*zero*/) {
        binning.first = rounded<T>(low, false);
        binning.last = rounded<T>(high, true);
    });
    const Exact first = to_exact(binning.first);
    const Exact last = to_exact(binning.last);
    binning.counts_nothing = first < low || last > high || first > last;

    const auto bin_of = [&](Exact item) {
        std::uint32_t bin = 0;
        for (std::uint32_t open = binning.bins - 1; open > 0; open /= 2) {
            const std::uint32_t step = open - open / 2;
            if (edge(bin + step) <= item) bin += step;
        }
        return bin;
    };
    binning.first_bin = bin_of(first);
    binning.last_bin = bin_of(last);
}

/// Sets the estimate and the rule that corrects it. No edge is more than `drift` from its even place.
void set_estimate(Binning& binning, DType items, Exact low, Exact high, Exact drift) {
    binning.rule = Binning::Rule::search;
    binning.reach = binning.bins;
    const Exact scale = binning.bins / (high - low);
    const Exact largest = items == ScalarType::float64 ? 0x1p1000 : 0x1p120;
    // NOLINTNEXTLINE(readability-simplify-boolean-expr): infinite edges give NaN
    if (binning.counts_nothing || !(high - low < largest && scale < largest)) return;

    // A float item is not measured from `low` but from `first`, and a device may flush subnormal differences.
    const Exact ahead = to_exact(binning.first) - low;
    if (items.is_float()) drift += std::abs(ahead) + 2 * (items.size() == 4 ? FLT_MIN : DBL_MIN);
    const Exact margin =
        binning.bins * 0x1p-21L + drift * scale;  // five roundings to float, with room to spare
    binning.scale = static_cast<double>(scale);
    binning.offset = static_cast<float>(ahead * scale);
    binning.reach = static_cast<std::uint32_t>(std::min<Exact>(margin + 2, binning.bins));
    if (margin >= 0.5) return;
    binning.rule = Binning::Rule::nearest;
    binning.margin = rounded<float>(margin, false);
}

/// Edges at exact fractions of the way between two whole numbers.
Binning rational_bins(DType items, std::uint32_t bins, Exact low, Exact high) {
    const auto start = static_cast<Int128>(low);
    const Int128 range = static_cast<Int128>(high) - start;
    Binning binning{.bins = bins,
                    .edges = Binning::Edges::rational,
                    .words = {static_cast<std::uint64_t>(start), static_cast<std::uint64_t>(range / bins),
                              static_cast<std::uint64_t>(range % bins)}};
    set_ends(binning, items, high, [&](std::uint32_t i) {
        const Int128 edge = start + (range * i + bins - 1) / bins;
        return static_cast<Exact>(edge);
    });
    if (range == 0) binning.first_bin = binning.last_bin = bins / 2;
    set_estimate(binning, items, low, high, 0);
    return binning;
}

/// NumPy's edges: worked out in double, and then rounded to a float item's type.
Binning rounded_bins(DType items, std::uint32_t bins, double low, double high) {
    const double step = (high - low) / bins;
    const bool is_single = items == ScalarType::float32;
    const auto narrowed = [&](double edge) -> Exact { return is_single ? static_cast<float>(edge) : edge; };
    if (!std::isfinite(step) || !std::isfinite(narrowed(low)) || !std::isfinite(narrowed(high))) {
        fail("histogram: the range from {} to {} overflows {}", low, high,
             DType(is_single ? ScalarType::float32 : ScalarType::float64));
    }
    Binning binning{.bins = bins,
                    .words = {std::bit_cast<std::uint64_t>(low), std::bit_cast<std::uint64_t>(step)}};
    set_ends(binning, items, narrowed(high), [&](std::uint32_t i) {
        const volatile double product = i * step;  // never fused with the sum
        return narrowed(product + low);
    });
    const Exact size = std::max(std::abs(low), std::abs(high));
    set_estimate(binning, items, low, high, size * (is_single ? 0x1.1p-24L : 0x1p-50L));
    return binning;
}

}  // namespace

Exact to_exact(const Number& number) {
    return visit_type(number.dtype().scalar(), [&](auto value) {
        std::memcpy(&value, number.data(), sizeof value);
        return static_cast<Exact>(value);
    });
}

std::uint32_t checked_bins(std::string_view operation, std::uint64_t bins) {
    if (bins > UINT32_MAX) fail("{}: there can be at most {} bins, not {}", operation, UINT32_MAX, bins);
    return static_cast<std::uint32_t>(bins);
}

Binning even_bins(DType items, std::uint32_t bins, const Number& low, const Number& high) {
    const Exact from = to_exact(low);
    const Exact to = to_exact(high);
    if (!std::isfinite(from) || !std::isfinite(to))
        fail("histogram: the range from {} to {} is not finite", low, high);
    if (from > to)
        fail("histogram: the range from {} to {} is backwards; low must not exceed high", low, high);

    const bool is_whole = !items.is_float() && from == std::floor(from) && to == std::floor(to) &&
                          from >= -0x1p63L && to <= 0x1p64L;
    // From here on doubles are too coarse to hold a half, and soon skip integers.
    const bool is_huge = std::max(-from, to) >= 0x1p52L;
    const double widening = from == to ? 0.5 : 0;  // as NumPy does
    Binning binning = is_whole && is_huge ? rational_bins(items, bins, from, to)
                                          : rounded_bins(items, bins, low.to_double() - widening,
                                                         high.to_double() + widening);
    if (!is_whole || to_exact(binning.first) != from) return binning;

    const Int128 range = static_cast<Int128>(to) - static_cast<Int128>(from);
    const int shift = std::countr_zero(static_cast<std::uint64_t>(range / bins));
    if (shift < static_cast<int>(8 * binning.first.dtype().size()) && (Int128{bins} << shift) == range) {
        binning.rule = Binning::Rule::shift;
        binning.edges = Binning::Edges::rounded;  // unused, so that one kernel serves
        binning.reach = shift;
    }
    return binning;
}

Binning given_bins(DType items, std::span<const Exact> edges) {
    Binning binning{.bins = checked_bins("histogram", edges.size() - 1), .edges = Binning::Edges::given};
    const Exact step = (edges.back() - edges.front()) / binning.bins;
    Exact drift = 0;
    for (std::size_t i = 0; i < edges.size(); ++i) {
        if (std::isnan(edges[i])) fail("histogram: edge {} is NaN", i);
        if (i > 0 && edges[i] < edges[i - 1]) {
            fail("histogram: edges must not decrease, but edge {} is {} and edge {} is {}", i - 1,
                 edges[i - 1], i, edges[i]);
        }
        // Infinite edges make the search cover all bins anyway, and arithmetic on them is slow.
        if (std::isfinite(step)) drift = std::max(drift, std::abs(edges[i] - edges.front() - i * step));
    }
    set_ends(binning, items, edges.back(), [&](std::uint32_t i) { return edges[i]; });
    set_estimate(binning, items, edges.front(), edges.back(), drift);
    return binning;
}

Binning unit_bins(DType items, std::uint32_t bins) {
    Binning binning{.bins = bins};
    set_ends(binning, items, bins - 1, [](std::uint32_t i) { return i; });
    return binning;
}

}  // namespace clave::detail
