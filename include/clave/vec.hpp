#pragma once

#include <cstddef>

namespace clave {

/// An OpenCL vector with the device's size and alignment: `x y z w` up to four lanes, `s[i]` beyond.
template <class T, int Lanes>
struct alignas(sizeof(T) * Lanes) Vec {
    static_assert(Lanes == 8 || Lanes == 16, "an OpenCL vector has 2, 3, 4, 8 or 16 lanes");
    T s[static_cast<std::size_t>(Lanes)];
    friend bool operator==(const Vec&, const Vec&) = default;
};

template <class T>
struct alignas(sizeof(T) * 2) Vec<T, 2> {
    T x, y;
    friend bool operator==(const Vec&, const Vec&) = default;
};

/// As in OpenCL, three lanes take the room of four.
template <class T>
struct alignas(sizeof(T) * 4) Vec<T, 3> {
    T x, y, z;
    friend bool operator==(const Vec&, const Vec&) = default;
};

template <class T>
struct alignas(sizeof(T) * 4) Vec<T, 4> {
    T x, y, z, w;
    friend bool operator==(const Vec&, const Vec&) = default;
};

}  // namespace clave
