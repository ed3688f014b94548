#pragma once

#include <clave/any_array.hpp>
#include <clave/number.hpp>
#include <clave/promotion.hpp>

#include <initializer_list>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

namespace clave {

namespace detail {
struct Node;
}

/// `Expr<T>` with its element type known at run time: a graph that runs as one kernel when it is used.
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
    static AnyExpr call(std::string_view function, std::initializer_list<AnyExpr> operands,
                        Promotion promotion = {}) {
        return call(function, std::span(operands.begin(), operands.size()), promotion);
    }
    /// The names that `call` takes.
    static std::vector<std::string_view> functions();

    /// Converts, as `clave::cast` does.
    AnyExpr cast(DType dtype) const;

    /// No device for a plain number.
    Device device() const;
    DType dtype() const;
    const Shape& shape() const;

private:
    friend struct detail::Access;
    std::shared_ptr<const detail::Node> node_;
};

}  // namespace clave
