#pragma once

// What the writers of every format share.

#include <clave/any_array.hpp>
#include <clave/number.hpp>

#include <algorithm>
#include <span>
#include <string>
#include <vector>

namespace clave::detail {

/// The numbers that a writer of text formats between two writes, at which it can be interrupted.
inline constexpr std::uint64_t numbers_per_write = 1 << 17;

/// Calls `take` with the bytes of a view's items, in order, `step` items or else a few megabytes at a time.
void in_host_chunks(const AnyView& view, auto take, std::uint64_t step = 0) {
    const std::size_t item_size = view.dtype().size();
    const AnyView items = (view.is_contiguous() ? view : view.clone().view()).reshape(view.size());
    if (step == 0) step = (4 << 20) / item_size;
    std::vector<std::byte> host(std::min(step, items.size()) * item_size);
    for (std::uint64_t first = 0; first < items.size(); first += step) {
        const AnyView piece = items.slice(first, std::min(first + step, items.size()));
        const auto bytes = std::span(host).first(piece.size() * item_size);
        piece.copy_to(bytes);
        take(std::span<const std::byte>(bytes));
    }
}

/// Digits that read back exactly. A float keeps a point, so that it reads back as a float.
inline void append_number(std::string& text, const Number& number) {
    // A file names no type, so a half's own few digits would be read as another number.
    const std::string spelt = (number.dtype().is_half() ? Number(number.to_double()) : number).to_string();
    text += spelt;
    if (number.dtype().is_float() && spelt.find_first_not_of("-0123456789") == std::string::npos)
        text += ".0";
}

}  // namespace clave::detail
