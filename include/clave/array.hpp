#pragma once

#include <clave/any_array.hpp>
#include <clave/view.hpp>

#include <cstdint>
#include <cstring>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

namespace clave {

namespace detail {

/// The item type of a contiguous host range.
template <class R>
using HostItem = typename decltype(std::span(std::declval<const R&>()))::value_type;

}  // namespace detail

/// Contiguous row-major items on a device. It moves; `clone()` copies.
/// Like a `std::vector`, it may be read from many threads at once, or changed from one.
template <Element T>
class Array {
    template <class X>
    static constexpr bool converts = OperandOf<X, T> && !std::is_same_v<std::remove_cvref_t<X>, Array>;

public:
    using value_type = T;

    /// Empty and on no device until it is assigned to. A moved-from array is the same.
    Array() : array_(dtype_of<T>()) {}
    /// Empty, and ready to grow.
    explicit Array(const Device& device) : array_(device, dtype_of<T>()) {}
    /// Refuses another element type.
    explicit Array(AnyArray&& array) {
        detail::require_dtype("Array", dtype_of<T>(), array.dtype());
        array_ = std::move(array);
    }
    /// Evaluates an expression or copies a view.
    template <class X>
    requires converts<X> Array(X&& value)
        : array_(detail::take(std::forward<X>(value)).cast(dtype_of<T>())) {}
    Array(Pending<T>&& value) : array_(std::move(value).release()) { array_.store(); }
    /// With any contents.
    static Array uninitialized(const Device& device, const Shape& shape) {
        return Array(AnyArray::uninitialized(device, dtype_of<T>(), shape));
    }

    /// Takes the value's shape and items. Views of the old items keep them.
    template <class X>
    requires converts<X> Array& operator=(X&& value) {
        array_ = detail::take(std::forward<X>(value)).cast(dtype_of<T>());
        return *this;
    }

    operator AnyView() { return array_; }
    operator AnyView() const { return array_; }
    /// Hands the storage over to the run-time-typed layer.
    AnyArray release() && { return std::move(array_); }

    Device device() const { return array_.device(); }
    const Shape& shape() const noexcept { return array_.shape(); }
    std::uint64_t size() const noexcept { return array_.size(); }
    bool empty() const noexcept { return size() == 0; }

    /// How many items fit before the storage must grow.
    std::uint64_t capacity() const noexcept { return array_.capacity(); }
    /// Makes room for so many items.
    void reserve(Index count) { array_.reserve(count); }
    /// Keeps the leading items in row-major order and zeroes the new ones. A change of size detaches views.
    void resize(const Shape& shape) { array_.resize(shape); }
    /// Leaves shape `(0,)` and keeps the capacity.
    void clear() { array_.clear(); }
    /// Gives up the room past `size()`.
    void shrink_to_fit() { array_.shrink_to_fit(); }
    /// Appends to a rank-1 array. Items gather on the host and travel once, before the next use.
    void push_back(const T& value) { std::memcpy(array_.append(sizeof value), &value, sizeof value); }

    /// A view of all the items.
    View<T> view() { return *this; }
    View<const T> view() const { return *this; }

    // The rest does what the same call on `view()` does.

    View<T> slice(Index begin, Index end, Index step = 1, Axis axis = {}) {
        return view().slice(begin, end, step, axis);
    }
    View<const T> slice(Index begin, Index end, Index step = 1, Axis axis = {}) const {
        return view().slice(begin, end, step, axis);
    }
    View<T> slice(Index begin, Index end, Axis axis) { return view().slice(begin, end, axis); }
    View<const T> slice(Index begin, Index end, Axis axis) const { return view().slice(begin, end, axis); }
    View<T> reshape(const NewShape& shape) { return view().reshape(shape); }
    View<const T> reshape(const NewShape& shape) const { return view().reshape(shape); }
    View<T> transpose() { return view().transpose(); }
    View<const T> transpose() const { return view().transpose(); }
    View<T> transpose(Axis first, Axis second) { return view().transpose(first, second); }
    View<const T> transpose(Axis first, Axis second) const { return view().transpose(first, second); }
    template <Element U>
    View<U> as() {
        return view().template as<U>();
    }
    template <Element U>
    View<const U> as() const {
        return view().template as<U>();
    }

    Array clone() const { return view().clone(); }
    Array to(const Device& target) const { return view().to(target); }
    template <class X>
    requires requires(View<T> target, X& value) { target.assign(value); }
    void assign(X&& value) { view().assign(std::forward<X>(value)); }
    T at(Index index) const { return view().at(index); }
    void set(Index index, const T& value) { view().set(index, value); }
    T item() const { return view().item(); }
    std::vector<T> to_vector() const { return view().to_vector(); }
    void copy_to(std::span<T> host) const { view().copy_to(host); }
    void copy_from(std::span<const T> host) { view().copy_from(host); }
    Event copy_to_async(std::span<T> host) const { return view().copy_to_async(host); }
    Event copy_from_async(std::span<const T> host) { return view().copy_from_async(host); }
    Mapping<const T> map_read() const { return view().map_read(); }
    Mapping<T> map_write() { return view().map_write(); }

private:
    AnyArray array_;
};

template <Operand X>
Array(const X&) -> Array<typename X::value_type>;

/// Where an operation puts its result; made by `out`.
template <class V>
struct Out {
    V target;
};

/// Has an operation write into an existing array or view of the result's type and shape.
template <Element T>
Out<View<T>> out(Array<T>& target) {
    return {target.view()};
}
template <Element T>
Out<View<T>> out(const View<T>& target) {
    return {target};
}
inline Out<AnyView> out(const AnyView& target) { return {target}; }

}  // namespace clave
