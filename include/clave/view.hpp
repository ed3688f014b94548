#pragma once

#include <clave/any_view.hpp>
#include <clave/expr.hpp>
#include <clave/mapping.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

namespace clave {

/// Some of an array's items, with strides. It shares the storage and keeps it alive.
/// As with `std::span`, `View<const T>` is the read-only form and `=` rebinds; `assign` writes.
template <class T>
class View {
    static constexpr bool writable = !std::is_const_v<T>;

public:
    using value_type = std::remove_const_t<T>;

    View() : view_(AnyArray(dtype_of<value_type>())) {}
    /// Refuses another element type. If `view` is read-only, each write is refused when it is tried.
    explicit View(const AnyView& view) : view_(writable ? view : view.as_const()) {
        detail::require_dtype("View", dtype_of<value_type>(), view_.dtype());
    }
    View(std::conditional_t<writable, Array<value_type>, const Array<value_type>>& array)
        : View(static_cast<AnyView>(array)) {}
    template <class U>
    requires std::is_same_v<const U, T> View(const View<U>& other) : View(static_cast<AnyView>(other)) {}

    View(const View&) = default;
    View(View&&) noexcept = default;
    View& operator=(const View&) & = default;
    View& operator=(View&&) & noexcept = default;

    operator AnyView() const { return view_; }

    Device device() const { return view_.device(); }
    const Shape& shape() const noexcept { return view_.shape(); }
    std::uint64_t size() const noexcept { return view_.size(); }
    bool empty() const noexcept { return size() == 0; }
    /// Whether the items lie side by side in row-major order.
    bool is_contiguous() const noexcept { return view_.is_contiguous(); }

    /// Positions `begin`, `begin + step` ... before `end` along an axis. Bounds outside it are refused.
    View slice(Index begin, Index end, Index step = 1, Axis axis = {}) const {
        return View(view_.slice(begin, end, step, axis));
    }
    View slice(Index begin, Index end, Axis axis) const { return slice(begin, end, 1, axis); }
    /// The same items in another shape. It never copies, and is refused where strides cannot give that shape.
    View reshape(const NewShape& shape) const { return View(view_.reshape(shape)); }
    /// The axes in reverse order.
    View transpose() const { return View(view_.transpose()); }
    /// Two axes exchanged, as for each matrix of a batch.
    View transpose(Axis first, Axis second) const { return View(view_.transpose(first, second)); }
    /// The same bytes as another type; the last axis changes length when the sizes differ.
    template <Element U>
    auto as() const {
        return View<std::conditional_t<writable, U, const U>>(view_.as(dtype_of<U>()));
    }

    /// A contiguous copy.
    Array<value_type> clone() const { return Array<value_type>(view_.clone()); }
    /// The same on any device, this one included. For another, it waits for this device's earlier work.
    Array<value_type> to(const Device& target) const { return Array<value_type>(view_.to(target)); }
    /// Writes through; the value broadcasts to this shape and may overlap it.
    template <OperandOf<value_type> X>
    void assign(X&& value) const requires writable {
        view_.assign(detail::take(std::forward<X>(value)));
    }
    /// Fills with a number, which must keep its value in an integer type.
    template <detail::NumberType N>
    void assign(N number) const requires(writable&& detail::NumberType<value_type>) {
        view_.assign(number);
    }
    /// Fills with an enum, a vector or a struct.
    void assign(const value_type& value) const requires(writable && !detail::NumberType<value_type>) {
        view_.assign(AnyExpr::full(device(), view_.dtype(), {}, &value));
    }

    /// The item at a row-major position. Like every read by the host, it waits for earlier work.
    value_type at(Index index) const {
        value_type value{};
        view_.get(index, &value);
        return value;
    }
    /// Writes the item at a row-major position.
    void set(Index index, const value_type& value) const requires writable { view_.set(index, &value); }
    /// The only item.
    value_type item() const {
        value_type value{};
        view_.item(&value);
        return value;
    }

    /// The items on the host, in row-major order.
    std::vector<value_type> to_vector() const { return detail::copied_items<value_type>(*this); }
    /// Copies to exactly `size()` host items, in row-major order.
    void copy_to(std::span<value_type> host) const { view_.copy_to(std::as_writable_bytes(host)); }
    /// Copies from exactly `size()` host items, which may change as soon as this returns.
    void copy_from(std::span<const value_type> host) const requires writable {
        view_.copy_from(std::as_bytes(host));
    }

    /// Queues a copy to all or part of a `HostArray`, which may be read once the event is done.
    Event copy_to_async(std::span<value_type> host) const {
        return view_.copy_to_async(std::as_writable_bytes(host));
    }
    /// Queues a copy from all or part of a `HostArray`, which may be changed once the event is done.
    Event copy_from_async(std::span<const value_type> host) const requires writable {
        return view_.copy_from_async(std::as_bytes(host));
    }

    /// The items in host memory; the view must be contiguous.
    Mapping<const value_type> map_read() const { return Mapping<const value_type>(view_.map_read()); }
    /// The same, with the present contents, and written back when the mapping ends.
    Mapping<value_type> map_write() const requires writable { return Mapping<value_type>(view_.map_write()); }

private:
    AnyView view_;
};

}  // namespace clave
