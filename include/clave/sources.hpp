#pragma once

#include <clave/array.hpp>

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <type_traits>

namespace clave {

/// Copies a contiguous host range of `shape.size()` items, which may change as soon as this returns.
template <class T = void, class R, Element Item = detail::HostItem<R>>
Array<Item> upload(const Device& device, const R& host, const Shape& shape) {
    static_assert(std::is_void_v<T> || std::is_same_v<T, Item>,
                  "upload does not convert: upload the range as it is, then use cast<T>");
    auto array = Array<Item>::uninitialized(device, shape);
    array.copy_from(std::span(host));
    return array;
}

/// Copies a contiguous host range into a rank-1 array.
template <class T = void, class R, Element Item = detail::HostItem<R>>
Array<Item> upload(const Device& device, const R& host) {
    return upload<T>(device, host, std::span(host).size());
}

/// The same two for items written in place: `upload<float>(device, {0, 3, 6, 9})`.
template <Element T>
Array<T> upload(const Device& device, std::initializer_list<T> items, const Shape& shape) {
    return upload(device, std::span(items.begin(), items.size()), shape);
}

template <Element T>
Array<T> upload(const Device& device, std::initializer_list<T> items) {
    return upload(device, std::span(items.begin(), items.size()));
}

/// 0, 1, 2 ... in row-major order. Small integer types wrap; floats round to nearest.
template <detail::NumberType T>
Expr<T> iota(const Device& device, const Shape& shape) {
    return Expr<T>(AnyExpr::iota(device, dtype_of<T>(), shape));
}

/// Items in which every byte is zero.
template <Element T>
Expr<T> zeros(const Device& device, const Shape& shape) {
    return Expr<T>(AnyExpr::zeros(device, dtype_of<T>(), shape));
}

/// One value throughout.
template <Element T>
Expr<T> full(const Device& device, const Shape& shape, const T& value) {
    return Expr<T>(AnyExpr::full(device, dtype_of<T>(), shape, &value));
}

/// `count` evenly spaced numbers, from exactly `start` to exactly `stop`.
template <class T>
requires detail::FloatType<T> || detail::ComplexType<T> Expr<T> linspace(const Device& device, double start,
                                                                         double stop, Index count) {
    return Expr<T>(AnyExpr::linspace(device, dtype_of<T>(), start, stop, count));
}

/// Floats from 0 to below 1, or integers over their whole range. A seed gives the same items on every device.
template <detail::NumberType T>
Expr<T> random_uniform(const Device& device, const Shape& shape, std::uint64_t seed) {
    return Expr<T>(AnyExpr::random_uniform(device, dtype_of<T>(), shape, seed));
}

/// Finite numbers of mean 0 and variance 1, independent of `random_uniform` with the same seed.
template <detail::FloatType T>
Expr<T> random_normal(const Device& device, const Shape& shape, std::uint64_t seed) {
    return Expr<T>(AnyExpr::random_normal(device, dtype_of<T>(), shape, seed));
}

}  // namespace clave
