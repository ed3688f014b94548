#pragma once

// Convolution and correlation along the last one to three axes. Earlier axes are a batch.

#include <clave/linalg.hpp>
#include <clave/reindex.hpp>

#include <cstdint>

namespace clave {

/// Which results there are along an axis of n items, for k weights.
enum class ConvolveMode : std::uint8_t {
    full,   ///< n + k - 1: wherever they overlap
    same,   ///< the middle n of those
    valid,  ///< n - k + 1: where the weights lie wholly inside
};

enum class ConvolveMethod : std::uint8_t {
    automatic,  ///< direct for few weights and for integers, and else through the FFT
    direct,
    fft,
};

struct ConvolveOptions {
    ConvolveMode mode = ConvolveMode::full;
    /// What lies beyond the ends. `constant` is zeros.
    PadMode boundary = PadMode::constant;
    ConvolveMethod method = ConvolveMethod::automatic;
};

/// These have run-time types.
CLAVE_API AnyExpr convolve(const AnyExpr& a, const AnyExpr& weights, const ConvolveOptions& options = {});
CLAVE_API AnyExpr correlate(const AnyExpr& a, const AnyExpr& weights, const ConvolveOptions& options = {});

/// Sums of the items in a window times the weights in reverse, in the type of `a * weights`. Element-wise
/// work before and after fuses with it.
template <Operand A, Operand B, detail::Summable T = detail::Product<A, B>>
detail::PendingProduct<T> convolve(const A& a, const B& weights, const ConvolveOptions& options = {}) {
    return detail::PendingProduct<T>(convolve(detail::factor<T>(a), detail::factor<T>(weights), options));
}

/// The same with the weights' conjugates, in their own order.
template <Operand A, Operand B, detail::Summable T = detail::Product<A, B>>
detail::PendingProduct<T> correlate(const A& a, const B& weights, const ConvolveOptions& options = {}) {
    return detail::PendingProduct<T>(correlate(detail::factor<T>(a), detail::factor<T>(weights), options));
}

}  // namespace clave
