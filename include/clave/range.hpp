#pragma once

#include <clave/shape.hpp>

#include <concepts>
#include <cstdint>
#include <initializer_list>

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
    requires(sizeof...(I) >= 1 && sizeof...(I) <= 3) Range(I... counts) { set_global({Index(counts)...}); }

    /// The same range in groups of this size, which must divide it unless it is `padded`.
    template <std::integral... I>
    [[nodiscard]] Range local(I... counts) const {
        return with_local({Index(counts)...});
    }
    /// The same range with its global ids starting here.
    template <std::integral... I>
    [[nodiscard]] Range offset(I... firsts) const {
        return with_offset({Index(firsts)...});
    }

private:
    friend struct detail::Access;
    template <std::integral... I>
    friend Range padded(I... counts);

    void set_global(std::initializer_list<Index> counts);
    Range with_local(std::initializer_list<Index> counts) const;
    Range with_offset(std::initializer_list<Index> firsts) const;

    detail::RangeData data_;
};

/// A range that is rounded up to whole groups, for a kernel that guards its index.
template <std::integral... I>
Range padded(I... counts) {
    Range range(counts...);
    range.data_.padded = true;
    return range;
}

}  // namespace clave
