#include "kernel/range.hpp"

#include "core/access.hpp"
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

void require_same_rank(std::string_view what, const Extents& given, const Extents& global) {
    if (given.rank != global.rank)
        fail("Range: the {} {} and the range {} differ in their dimensions", what, to_text(given),
             to_text(global));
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
    std::uint64_t room =
        std::min({std::uint64_t{256}, signature.resources.largest_group, device.max_work_group_size});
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
    if (const auto& required = signature.resources.required_group; !required.empty()) {
        if (range.local.rank == 0) {
            range.local.rank = range.global.rank;
            std::copy_n(required.begin(), range.local.rank, range.local.values);
        }
        if (!std::equal(required.begin(), required.end(), range.local.values)) {
            fail("{}: its reqd_work_group_size is {}, which the launch's groups of {} do not match", kernel,
                 fmt::join(required, " x "), to_text(range.local));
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

using detail::require_same_rank;
using detail::to_text;

Range::Range(std::span<const std::uint64_t> counts) {
    if (counts.empty() || counts.size() > 3)
        detail::fail("Range: it has 1 to 3 dimensions, not {}", counts.size());
    for (const std::uint64_t count : counts) append(count);
}

void Range::append(Index count) {
    if (count.value() < 0) detail::fail("Range: the count {} is negative", count.value());
    detail::Extents& global = data_.global;
    global.values[global.rank++] = static_cast<std::uint64_t>(count.value());
    std::uint64_t product = 1;
    for (const std::uint64_t value : global.values) {
        if (__builtin_mul_overflow(product, std::max<std::uint64_t>(value, 1), &product) ||
            product >> 62 != 0) {
            detail::fail("Range: {} is too large; the limit is 2^62 - 1 work-items", to_text(global));
        }
    }
}

Range Range::local(const Range& group) const {
    require_same_rank("local size", group.data_.global, data_.global);
    if (is_empty(group.data_))
        detail::fail("Range: the local size cannot be {}", to_text(group.data_.global));
    Range range = *this;
    range.data_.local = group.data_.global;
    return range;
}

Range Range::offset(const Range& first) const {
    require_same_rank("offset", first.data_.global, data_.global);
    Range range = *this;
    range.data_.offset = first.data_.global;
    return range;
}

Range padded(Range range) {
    detail::Access::data(range).padded = true;
    return range;
}

}  // namespace clave
