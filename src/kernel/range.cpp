#include "kernel/range.hpp"

#include "core/fail.hpp"
#include "core/math.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

namespace clave {
namespace detail {
namespace {

std::string to_text(const Extents& extents) {
    return fmt::format("{}", fmt::join(extents.values, extents.values + extents.rank, " x "));
}

Extents make_extents(std::initializer_list<Index> counts, int rank, std::string_view what,
                     std::int64_t least) {
    if (counts.size() != static_cast<std::size_t>(rank)) {
        fail("Range: the {} has {} dimensions, but the range has {}", what, counts.size(), rank);
    }
    Extents extents;
    std::uint64_t product = 1;
    for (const Index count : counts) {
        if (count.value() < least) fail("Range: the {} cannot be {}", what, count.value());
        const auto value = static_cast<std::uint64_t>(count.value());
        if (__builtin_mul_overflow(product, value, &product) || product >= std::uint64_t{1} << 62) {
            fail("Range: the {} is too large; the limit is 2^62", what);
        }
        extents.values[extents.rank++] = value;
    }
    return extents;
}

/// The largest group extent up to `most` that divides `count`.
std::uint64_t dividing_extent(std::uint64_t count, std::uint64_t most, const DeviceInfo& device) {
    const std::uint64_t power = std::min(count & (~count + 1), std::bit_floor(most));
    // A CPU driver compiles again for each size, so it gets powers of four only.
    if (device.kind == DeviceKind::cpu) return std::countr_zero(power) % 2 == 0 ? power : power / 2;
    if (power >= 32) return power;
    std::uint64_t extent = std::min(count, most);
    while (count % extent != 0) --extent;
    return extent;
}

Extents choose_group(const RangeData& range, const Signature& signature, const DeviceInfo& device) {
    std::uint64_t room = std::min({std::uint64_t{256}, signature.largest_group, device.max_work_group_size});
    Extents group;
    group.rank = range.global.rank;
    for (int axis = 0; axis < group.rank; ++axis) {
        const std::uint64_t count = std::max<std::uint64_t>(range.global.values[axis], 1);
        std::uint64_t most = std::min(room, device.max_work_item_sizes.at(static_cast<std::size_t>(axis)));
        if (axis == 0 && group.rank > 1 && range.global.values[1] >= 8)
            most = std::min<std::uint64_t>(most, 32);
        if (device.kind == DeviceKind::cpu && group.rank == 1) {
            most =
                std::clamp<std::uint64_t>(count / device.compute_units, 1, most);  // a group for every core
        }
        group.values[axis] = dividing_extent(range.padded ? std::bit_ceil(count) : count, most, device);
        room /= group.values[axis];
    }
    return group;
}

void check_group(const Extents& group, std::string_view kernel, const DeviceInfo& device) {
    const auto& size = group.values;
    const auto& limits = device.max_work_item_sizes;
    if (size[0] * size[1] * size[2] > device.max_work_group_size ||
        !std::equal(size, size + 3, limits.begin(), std::less_equal<>())) {
        fail("{}: a local size of {} is more than {} allows: {} work-items a group, within {}", kernel,
             to_text(group), device.name, device.max_work_group_size, fmt::join(limits, " x "));
    }
}

}  // namespace

RangeData resolve_range(RangeData range, std::string_view kernel, const Signature& signature,
                        const DeviceInfo& device) {
    if (const Extents& required = signature.required_group; required.rank != 0) {
        if (range.local.rank == 0) {
            range.local.rank = range.global.rank;
            std::copy_n(required.values, range.local.rank, range.local.values);
        }
        if (!std::equal(required.values, required.values + 3, range.local.values)) {
            fail("{}: its reqd_work_group_size is {}, which the launch's groups of {} do not match", kernel,
                 to_text(required), to_text(range.local));
        }
    }
    if (range.local.rank == 0) range.local = choose_group(range, signature, device);
    check_group(range.local, kernel, device);

    for (int axis = 0; axis < range.global.rank; ++axis) {
        const std::uint64_t whole = round_up(range.global.values[axis], range.local.values[axis]);
        if (whole != range.global.values[axis] && !range.padded) {
            fail(
                "{}: the local size {} does not divide the global size {}; if the kernel guards its index, "
                "launch it over padded({})",
                kernel, to_text(range.local), to_text(range.global),
                fmt::join(range.global.values, range.global.values + range.global.rank, ", "));
        }
        range.global.values[axis] = whole;
    }
    return range;
}

}  // namespace detail

void Range::set_global(std::initializer_list<Index> counts) {
    data_.global = detail::make_extents(counts, static_cast<int>(counts.size()), "global size", 0);
}

Range Range::with_local(std::initializer_list<Index> counts) const {
    Range range = *this;
    range.data_.local = detail::make_extents(counts, data_.global.rank, "local size", 1);
    return range;
}

Range Range::with_offset(std::initializer_list<Index> firsts) const {
    Range range = *this;
    range.data_.offset = detail::make_extents(firsts, data_.global.rank, "offset", 0);
    return range;
}

}  // namespace clave
