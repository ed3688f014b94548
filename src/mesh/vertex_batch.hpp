#pragma once

#include <cstddef>
#include <new>
#include <vector>

namespace clave::detail {

/// Memory that starts on a page, which a device that shares the host's can take whole and without a copy.
template <class T>
struct PageAllocator {
    using value_type = T;
    static constexpr std::align_val_t page{4096};

    T* allocate(std::size_t count) { return static_cast<T*>(::operator new(count * sizeof(T), page)); }
    void deallocate(T* items, std::size_t /*count*/) { ::operator delete(items, page); }
    bool operator==(const PageAllocator&) const = default;
};

/// Points or normals on their way through the device. Reusing a batch reuses its memory.
struct VertexBatch {
    /// How many to gather for one call: enough to pay for a launch, few enough to stay in the cache.
    static constexpr std::size_t full = 1 << 16;

    std::vector<double, PageAllocator<double>> before;  ///< xyz
    std::vector<double, PageAllocator<double>> after;   ///< xyz and a number to skip

    std::size_t size() const { return before.size() / 3; }
};

}  // namespace clave::detail
