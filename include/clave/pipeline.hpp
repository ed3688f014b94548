#pragma once

#include <clave/array.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>

namespace clave {

/// Row-major host memory for a `pipeline`, which cuts it along its first axis.
struct HostRange {
    const void* data = nullptr;
    DType dtype;
    Shape shape;
    bool is_output = false;  ///< the work may then write to it
};

/// Called for each chunk, with a view of its rows in each range; `first` is the number of the first row.
using ChunkWork = void (*)(void* state, std::span<const AnyView> chunks, std::uint64_t first);

/// `pipeline` with run-time types.
CLAVE_API void pipeline(const Device& device, std::span<const HostRange> ranges, ChunkWork work, void* state);

/// Has a `pipeline` write a contiguous host range.
template <class R, Element T = typename decltype(std::span(std::declval<R&>()))::element_type>
Out<std::span<T>> out(R&& range) requires(std::is_lvalue_reference_v<R> ||
                                          std::ranges::enable_borrowed_range<std::remove_cvref_t<R>>) {
    return {std::span<T>(range)};
}

namespace detail {

template <class R>
struct HostSide {
    using Chunk = View<const HostItem<R>>;
    static HostRange of(const R& range) {
        return {std::span(range).data(), dtype_of<HostItem<R>>(), std::span(range).size(), false};
    }
};

template <class T>
struct HostSide<Out<std::span<T>>> {
    using Chunk = View<T>;
    static HostRange of(const Out<std::span<T>>& range) {
        return {range.target.data(), dtype_of<T>(), range.target.size(), true};
    }
};

template <class... Chunks, std::size_t... I>
void call_with_chunks(auto& work, std::span<const AnyView> chunks, std::uint64_t first,
                      std::index_sequence<I...> /*positions*/) {
    if constexpr (std::is_invocable_v<decltype(work), Chunks...>) {
        work(Chunks(chunks[I])...);
    } else {
        work(Chunks(chunks[I])..., first);
    }
}

}  // namespace detail

/// Runs element-wise work over host ranges of one length, a chunk at a time, while other chunks travel.
/// `work` gets a `View<const T>` for each plain range and a `View<T>`, which starts with the range's items,
/// for each `out(range)`; then, if it takes one, the position of the chunk's first item. The outputs are
/// complete on return.
template <class Work, class... Ranges>
requires(sizeof...(Ranges) > 0 && !(std::is_pointer_v<Ranges> || ...) &&
         !(std::is_null_pointer_v<Ranges> || ...)) void pipeline(const Device& device, Work work,
                                                                 const Ranges&... ranges) {
    const HostRange described[] = {detail::HostSide<Ranges>::of(ranges)...};
    const ChunkWork call = [](void* state, std::span<const AnyView> chunks, std::uint64_t first) {
        detail::call_with_chunks<typename detail::HostSide<Ranges>::Chunk...>(
            *static_cast<Work*>(state), chunks, first, std::index_sequence_for<Ranges...>());
    };
    pipeline(device, described, call, &work);
}

}  // namespace clave
