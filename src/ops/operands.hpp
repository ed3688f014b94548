#pragma once

#include <clave/any_expr.hpp>

#include "array/storage.hpp"
#include "core/access.hpp"
#include "core/fail.hpp"

#include <algorithm>
#include <initializer_list>
#include <string>
#include <string_view>

namespace clave::detail {

/// A view's first item, counted from the start of its buffer.
inline std::uint64_t offset_of(const AnyView& view) {
    return static_cast<std::uint64_t>(Access::layout(view).offset);
}

/// What it takes to read or write each item once.
inline std::uint64_t bytes_of(const AnyView& view) {
    return distinct_items(Access::layout(view)) * view.dtype().size();
}

/// A trace's name for one of an operation's several kernels.
inline std::string step_title(std::string_view operation, std::string_view step) {
    return fmt::format("{}: {}", operation, step);
}

/// Passes a view as two arguments: its buffer and its offset.
inline Launch& add_array(Launch& launch, const AnyView& view, Use use, std::string_view operation) {
    return launch.arg(storage_of(view, operation).buffer(operation, use)).arg(offset_of(view));
}

/// The same for a view of which the kernel writes every item.
inline Launch& add_output(Launch& launch, const AnyView& view, std::string_view operation) {
    return launch.arg(buffer_to_fill(view, operation)).arg(offset_of(view));
}

/// Has `compute` fill the user's `target`, through a new array where its kernel cannot write there itself:
/// the target has gaps, overlaps an input, or does not start at a multiple of `alignment` items.
void write_result(std::string_view operation, const AnyView& target, std::initializer_list<AnyView> inputs,
                  std::uint64_t alignment, auto compute) {
    Storage& storage = begin_write(target, operation);
    const AnyView& first = *inputs.begin();
    require_same_device(operation, first.device(), storage.device());
    if (target.dtype() != first.dtype()) {
        fail("{}: the result is {}, but the output is {}", operation, first.dtype(), target.dtype());
    }
    if (target.size() == 0) return;
    storage.require_unmapped(operation);

    const auto overlaps = [&](const AnyView& input) { return may_overlap(input, target); };
    if (target.is_contiguous() && offset_of(target) % alignment == 0 &&
        std::none_of(inputs.begin(), inputs.end(), overlaps)) {
        compute(target);
        mark_written(target);
    } else {
        const AnyView apart = AnyArray::uninitialized(storage.device(), target.dtype(), target.shape());
        compute(apart);
        target.assign(apart);
    }
}

}  // namespace clave::detail
