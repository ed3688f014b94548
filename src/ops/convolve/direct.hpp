#pragma once

#include <clave/reindex.hpp>

#include <array>
#include <optional>
#include <string_view>

namespace clave::detail {

/// Along z, y and x, which are the last three axes.
using Box = std::array<std::uint64_t, 3>;

/// Which windows there are: the first starts so far before the items.
struct Windows {
    Shape shape;
    Box before{};
    PadMode boundary = PadMode::constant;
};

/// For each window, the sum of its items' products with the weights. Both have one type: floats, complex
/// numbers or unsigned integers, of 32 bits or more. An `estimate` of the result is taken wherever it is
/// finite.
AnyExpr window_sums(std::string_view name, const AnyExpr& items, const AnyExpr& weights,
                    const Windows& windows, const std::optional<AnyExpr>& estimate);

}  // namespace clave::detail
