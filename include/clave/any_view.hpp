#pragma once

#include <clave/device.hpp>
#include <clave/dtype.hpp>
#include <clave/shape.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

namespace clave {

class AnyArray;
class AnyExpr;
class AnyView;

namespace detail {

class Storage;

/// Where a view's items lie in their storage, counted in items.
struct Layout {
    Shape shape;
    std::int64_t strides[Shape::max_rank] = {};
    std::int64_t offset = 0;
};

/// Grows with each write to a view's storage.
CLAVE_API std::uint64_t write_count(const AnyView& view);

CLAVE_API const Layout& layout_of(const AnyView& view);
CLAVE_API bool shares_storage(const AnyView& a, const AnyView& b);
/// Other items of the view's storage. It refuses any that lie before the view's first or after its last.
CLAVE_API AnyView restrided(const AnyView& view, const Layout& layout);

}  // namespace detail

/// Device memory that the host can address until this is destroyed.
class CLAVE_API AnyMapping {
public:
    AnyMapping() = default;
    AnyMapping(AnyMapping&&) noexcept = default;
    AnyMapping& operator=(AnyMapping&&) noexcept = default;

    /// Null when empty. It may be written through only if it came from `map_write`.
    void* data() const noexcept { return memory_.get(); }
    std::size_t size_bytes() const noexcept { return memory_ ? size_ : 0; }

private:
    friend class AnyView;
    std::shared_ptr<void> memory_;
    std::size_t size_ = 0;
};

/// `View<T>` with its element type known at run time; see there for each call's contract.
class CLAVE_API AnyView {
public:
    AnyView() = default;
    AnyView(AnyArray& array);
    AnyView(AnyArray&& array);
    /// A read-only view.
    AnyView(const AnyArray& array);
    AnyView(const AnyView&) = default;
    AnyView(AnyView&&) noexcept = default;
    AnyView& operator=(const AnyView&) & = default;
    AnyView& operator=(AnyView&&) & noexcept = default;

    Device device() const;
    DType dtype() const noexcept { return dtype_; }
    const Shape& shape() const noexcept { return layout_.shape; }
    std::uint64_t size() const noexcept { return layout_.shape.size(); }
    bool is_contiguous() const noexcept;
    /// False for a view of a `const` array, or from `as_const`; a write through it is refused.
    bool is_writable() const noexcept { return writable_; }
    /// Whether its items have yet to be computed; see `AnyArray::pending`.
    bool is_pending() const noexcept;

    AnyView slice(Index begin, Index end, Index step = 1, Axis axis = {}) const;
    AnyView reshape(const NewShape& shape) const;
    AnyView transpose() const;
    AnyView transpose(Axis first, Axis second) const;
    AnyView as(DType dtype) const;
    /// The same items, read-only.
    AnyView as_const() const;

    AnyArray clone() const;
    AnyArray to(const Device& target) const;
    void assign(AnyExpr value) const;

    /// Copies the item at a row-major position into `dtype().size()` bytes.
    void get(Index index, void* item) const;
    /// Writes the item at a row-major position from `dtype().size()` bytes.
    void set(Index index, const void* item) const;
    /// Copies the only item.
    void item(void* item) const;
    void copy_to(std::span<std::byte> host) const;
    void copy_from(std::span<const std::byte> host) const;
    Event copy_to_async(std::span<std::byte> host) const;
    Event copy_from_async(std::span<const std::byte> host) const;
    AnyMapping map_read() const;
    AnyMapping map_write() const;

private:
    friend struct detail::Access;
    friend class AnyArray;
    AnyMapping map(bool write) const;

    std::shared_ptr<detail::Storage> storage_;
    DType dtype_;
    detail::Layout layout_{Shape(0)};
    bool writable_ = true;
};

}  // namespace clave
