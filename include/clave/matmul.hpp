#pragma once

#include <clave/linalg.hpp>

#include <cstdint>

namespace clave {

/// How a matrix product may round.
enum class Precision : std::uint8_t {
    full,
    /// Lets a product of floats round its operands to 11 significant bits, for NVIDIA's tensor cores.
    tf32,
};

namespace detail {
CLAVE_API AnyExpr lazy_matmul(const AnyExpr& a, const AnyExpr& b, Precision precision);
}

/// `matmul` with run-time types.
CLAVE_API AnyArray matmul(const AnyExpr& a, const AnyExpr& b, Precision precision = Precision::full);
CLAVE_API void matmul(AnyExpr a, AnyExpr b, Precision precision, const Out<AnyView>& result);
inline void matmul(AnyExpr a, AnyExpr b, const Out<AnyView>& result) {
    matmul(std::move(a), std::move(b), Precision::full, result);
}

/// `c = alpha * matmul(a, b) + beta * c`. `alpha` and `beta` are numbers or arrays of one item. With a `beta`
/// of 0, `c` is not read.
CLAVE_API void gemm(const AnyExpr& alpha, AnyExpr a, AnyExpr b, const AnyExpr& beta, const AnyView& c,
                    Precision precision = Precision::full);

/// NumPy's `matmul`, with the same bits on every run: (..., m, k) times (..., k, n), where the leading axes
/// broadcast and either factor may be a vector. Element-wise work after it fuses with it.
template <Operand A, Operand B, detail::Summable T = detail::Product<A, B>>
detail::PendingProduct<T> matmul(const A& a, const B& b, Precision precision = Precision::full) {
    return detail::PendingProduct<T>(
        detail::lazy_matmul(detail::factor<T>(a), detail::factor<T>(b), precision));
}
template <Operand A, Operand B, detail::Summable T = detail::Product<A, B>>
void matmul(const A& a, const B& b, Precision precision, const Out<View<T>>& result) {
    matmul(AnyExpr(a), AnyExpr(b), precision, Out<AnyView>{result.target});
}
template <Operand A, Operand B, detail::Summable T = detail::Product<A, B>>
void matmul(const A& a, const B& b, const Out<View<T>>& result) {
    matmul(a, b, Precision::full, result);
}

}  // namespace clave
