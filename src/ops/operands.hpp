#pragma once

#include <clave/any_expr.hpp>

#include "array/storage.hpp"
#include "core/access.hpp"
#include "core/fail.hpp"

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

}  // namespace clave::detail
