#pragma once

#include <clave/any_view.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace clave {

/// `Array<T>` with its element type known at run time; see there for each call's contract.
/// Items are read and written through `view()`.
class CLAVE_API AnyArray {
public:
    /// Empty and on no device, as a moved-from array is.
    AnyArray() = default;
    explicit AnyArray(DType dtype);
    /// Empty, and ready to grow.
    AnyArray(const Device& device, DType dtype);
    /// Evaluates an expression.
    explicit AnyArray(AnyExpr value);
    static AnyArray uninitialized(const Device& device, DType dtype, const Shape& shape);
    /// An array that takes no memory until its items are needed. Until then, an expression that reads it or a
    /// view of it fuses with `value`. A value that cannot wait is queued at once.
    static AnyArray pending(AnyExpr value);

    AnyArray(AnyArray&& other) noexcept;
    AnyArray& operator=(AnyArray&& other) noexcept;
    ~AnyArray();
    /// Takes the value's device, type, shape and items.
    AnyArray& operator=(AnyExpr value);

    Device device() const { return whole_.device(); }
    DType dtype() const noexcept { return whole_.dtype(); }
    const Shape& shape() const noexcept { return whole_.shape(); }
    std::uint64_t size() const noexcept { return whole_.size(); }
    AnyView view() { return *this; }
    AnyView view() const { return *this; }
    AnyArray to(const Device& target) const { return view().to(target); }

    std::uint64_t capacity() const noexcept;
    void reserve(Index count);
    void resize(const Shape& shape);
    void clear();
    void shrink_to_fit();
    /// Appends the `dtype().size()` bytes at `item`.
    void push_back(const void* item);

private:
    friend struct detail::Access;
    friend class AnyView;
    template <Element>
    friend class Array;

    /// Grows by one item and gives its place on the host. Inline, to keep pace with `std::vector`.
    void* append(std::size_t item_size) {
        const std::uint64_t position = size();
        if (position >= append_limit_.load(std::memory_order_relaxed)) begin_appending();
        Shape& shape = whole_.layout_.shape;
        shape.size_ = shape.extents_[0] = position + 1;
        return appended_ + (position - first_appended_) * item_size;
    }
    void begin_appending();
    /// Tells the storage how much was appended. Every other use of the storage comes after this.
    const AnyView& settled() const;
    /// Queues the work for pending items.
    void store() const;
    void prepare_size_change(const char* operation, std::uint64_t kept, std::uint64_t needed);

    AnyView whole_;
    std::byte* appended_ = nullptr;
    std::uint64_t first_appended_ = 0;
    mutable std::atomic<std::uint64_t> append_limit_{0};  ///< 0 once settled, which concurrent readers may do
};

}  // namespace clave
