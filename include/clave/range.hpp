#pragma once

#include <clave/shape.hpp>

#include <concepts>
#include <cstdint>
#include <span>

namespace clave {

namespace detail {

/// One to three counts, x first.
struct Extents {
    std::uint64_t values[3] = {1, 1, 1};
    int rank = 0;
    friend bool operator==(const Extents&, const Extents&) = default;
};

struct RangeData {
    Extents global;
    Extents local;   ///< rank 0 where Clave chooses
    Extents offset;  ///< rank 0 where there is none
    bool padded = false;
    friend bool operator==(const RangeData&, const RangeData&) = default;
};

}  // namespace detail

/// The work-items of a launch: `n`, `{nx, ny}` or `{nx, ny, nz}`. Exactly these run.
class CLAVE_API Range {
public:
    template <std::integral... I>
    requires(sizeof...(I) >= 1 && sizeof...(I) <= 3) Range(I... counts) { (append(counts), ...); }
    explicit Range(std::span<const std::uint64_t> counts);

    /// The same range in groups of this size, which must divide it unless it is `padded`.
    [[nodiscard]] Range local(const Range& group) const;
    [[nodiscard]] Range local(Index x, Index y) const { return local({x.value(), y.value()}); }
    [[nodiscard]] Range local(Index x, Index y, Index z) const {
        return local({x.value(), y.value(), z.value()});
    }

    /// The same range with its global ids starting here.
    [[nodiscard]] Range offset(const Range& first) const;
    [[nodiscard]] Range offset(Index x, Index y) const { return offset({x.value(), y.value()}); }
    [[nodiscard]] Range offset(Index x, Index y, Index z) const {
        return offset({x.value(), y.value(), z.value()});
    }

private:
    friend struct detail::Access;
    void append(Index count);

    detail::RangeData data_;
};

/// The range rounded up to whole groups, for a kernel that guards its index.
CLAVE_API Range padded(Range range);
inline Range padded(Index x, Index y) { return padded({x.value(), y.value()}); }
inline Range padded(Index x, Index y, Index z) { return padded({x.value(), y.value(), z.value()}); }

}  // namespace clave
