#pragma once

#include <clave/any_view.hpp>

#include <cstddef>
#include <utility>

namespace clave {

/// A contiguous host range over device memory, which it keeps alive. While it lives, device work or growth
/// that conflicts with it throws: any write, and for a `map_write` any read too.
template <class T>
class Mapping {
public:
    Mapping() = default;

    T* data() const noexcept { return static_cast<T*>(mapping_.data()); }
    std::size_t size() const noexcept { return mapping_.size_bytes() / sizeof(T); }
    bool empty() const noexcept { return size() == 0; }
    T* begin() const noexcept { return data(); }
    T* end() const noexcept { return data() + size(); }
    T& operator[](std::size_t index) const noexcept { return data()[index]; }

private:
    template <class>
    friend class View;
    explicit Mapping(AnyMapping mapping) : mapping_(std::move(mapping)) {}

    AnyMapping mapping_;
};

}  // namespace clave
