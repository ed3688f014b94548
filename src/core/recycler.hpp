#pragma once

// Each thread keeps the small blocks that it frees. Building and running a graph takes and frees hundreds of
// them at once, which the system's allocator does several times more slowly.

#include <cstddef>
#include <vector>

namespace clave::detail {

void* take_block(std::size_t bytes);
/// Any thread may give a block back, with the size that it was taken with.
void give_block(void* block, std::size_t bytes) noexcept;

template <class T>
struct Recycler {
    using value_type = T;

    Recycler() = default;
    template <class Other>
    Recycler(const Recycler<Other>& /*other*/) {}

    // NOLINTBEGIN(bugprone-sizeof-expression): T may be a pointer
    T* allocate(std::size_t count) { return static_cast<T*>(take_block(count * sizeof(T))); }
    void deallocate(T* items, std::size_t count) { give_block(static_cast<void*>(items), count * sizeof(T)); }
    // NOLINTEND(bugprone-sizeof-expression)
    friend bool operator==(Recycler, Recycler) = default;
};

/// For short lists that every launch makes.
template <class T>
using RecycledVector = std::vector<T, Recycler<T>>;

}  // namespace clave::detail
