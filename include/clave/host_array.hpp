#pragma once

#include <clave/device.hpp>
#include <clave/dtype.hpp>
#include <clave/shape.hpp>

#include <cstddef>
#include <memory>

namespace clave {

namespace detail {

/// Zeroed, and null for no items.
CLAVE_API std::shared_ptr<void> allocate_pinned(const Device& device, Index count, std::size_t item_size);

}  // namespace detail

/// Pinned host memory, which its device reads and writes at the full speed of the bus. It is a contiguous
/// range, so it goes wherever a span does. It moves, and has a fixed size.
template <Element T>
class HostArray {
public:
    using value_type = T;

    HostArray() = default;
    /// So many items, with every byte zero.
    HostArray(const Device& device, Index count)
        : memory_(detail::allocate_pinned(device, count, sizeof(T))),
          size_(static_cast<std::size_t>(count.value())) {}
    HostArray(HostArray&&) noexcept = default;
    HostArray& operator=(HostArray&&) noexcept = default;

    T* data() noexcept { return static_cast<T*>(memory_.get()); }
    const T* data() const noexcept { return static_cast<const T*>(memory_.get()); }
    std::size_t size() const noexcept { return memory_ ? size_ : 0; }
    bool empty() const noexcept { return size() == 0; }
    T* begin() noexcept { return data(); }
    const T* begin() const noexcept { return data(); }
    T* end() noexcept { return data() + size(); }
    const T* end() const noexcept { return data() + size(); }
    T& operator[](std::size_t index) noexcept { return data()[index]; }
    const T& operator[](std::size_t index) const noexcept { return data()[index]; }

private:
    std::shared_ptr<void> memory_;
    std::size_t size_ = 0;
};

}  // namespace clave
