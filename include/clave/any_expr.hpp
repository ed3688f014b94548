#pragma once

#include <clave/any_array.hpp>
#include <clave/number.hpp>
#include <clave/promotion.hpp>

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace clave {

namespace detail {
struct Node;
}

/// `Expr<T>` with its element type known at run time: see there for each call's contract.
class CLAVE_API AnyExpr {
public:
    AnyExpr() = default;
    /// The items of a view or an array as they are now.
    AnyExpr(const AnyView& view);
    template <class X>
    requires std::is_convertible_v<const X&, AnyView> AnyExpr(const X& array)
        : AnyExpr(static_cast<AnyView>(array)) {}
    /// A plain number, which takes the type of the array that it meets.
    AnyExpr(Number number);
    template <detail::NumberType T>
    AnyExpr(T number) : AnyExpr(Number(number)) {}
    /// A number that keeps its type whatever it meets, as a NumPy scalar does.
    static AnyExpr scalar(Number number);

    /// The sources have the contracts of their namesakes in <clave/sources.hpp>.
    static AnyExpr iota(const Device& device, DType dtype, const Shape& shape);
    static AnyExpr zeros(const Device& device, DType dtype, const Shape& shape);
    /// Every item is the `dtype.size()` bytes at `item`.
    static AnyExpr full(const Device& device, DType dtype, const Shape& shape, const void* item);
    static AnyExpr linspace(const Device& device, DType dtype, double start, double stop, Index count);
    static AnyExpr random_uniform(const Device& device, DType dtype, const Shape& shape, std::uint64_t seed);
    static AnyExpr random_normal(const Device& device, DType dtype, const Shape& shape, std::uint64_t seed);

    /// An element-wise function by its NumPy name.
    static AnyExpr call(std::string_view function, std::span<const AnyExpr> operands,
                        Promotion promotion = {});
    template <std::size_t N>
    static AnyExpr call(std::string_view function, AnyExpr (&&operands)[N], Promotion promotion = {}) {
        AnyExpr result = call(function, std::span<const AnyExpr>(operands), promotion);
        for (AnyExpr& operand : operands) operand.node_.reset();  // as in `detail::take`
        return result;
    }
    /// The names that `call` takes.
    static std::vector<std::string_view> functions();

    /// Converts, as `clave::cast` does.
    AnyExpr cast(DType dtype) const&;
    AnyExpr cast(DType dtype) && {
        const AnyExpr taken = std::move(*this);
        return taken.cast(dtype);
    }

    AnyExpr slice(Index begin, Index end, Index step = 1, Axis axis = {}) const;
    AnyExpr reshape(const NewShape& shape) const;
    AnyExpr transpose() const;
    AnyExpr transpose(Axis first, Axis second) const;

    /// The number at a row-major position, or the only one.
    Number at(Index index) const;
    Number item() const;
    /// These four are as in `AnyView`.
    AnyArray to(const Device& target) const;
    void get(Index index, void* item) const;
    void item(void* item) const;
    void copy_to(std::span<std::byte> host) const;
    /// Whether a pending array may put it off. It may not if it reads a buffer that other code can write, or
    /// is very deep.
    bool can_wait() const;

    /// No device for a plain number.
    Device device() const;
    DType dtype() const;
    const Shape& shape() const;

private:
    friend struct detail::Access;
    std::shared_ptr<const detail::Node> node_;
};

}  // namespace clave
