#pragma once

// Fourier transforms of any length, with NumPy's meaning. Element-wise work before and after one fuses with
// it.

#include <clave/elementwise.hpp>
#include <clave/pending.hpp>

#include <complex>
#include <cstdint>
#include <optional>
#include <vector>

namespace clave {

/// Which direction is divided by the number of items. With `ortho`, each is by its root.
enum class FftNorm : std::uint8_t { backward, ortho, forward };

struct FftOptions {
    /// By default the last, or as many of the last as there are lengths. The last one named is the real axis.
    std::optional<Axes> axes{};
    /// For each axis. The items are cut or padded with zeros to these; for `irfft` they are the result's.
    std::vector<std::int64_t> lengths{};
    FftNorm norm = FftNorm::backward;
};

/// These have run-time types. Halves are transformed as `float32`, and integers as `float64`.
CLAVE_API AnyExpr fft(const AnyExpr& a, const FftOptions& options = {});
CLAVE_API AnyExpr ifft(const AnyExpr& a, const FftOptions& options = {});
CLAVE_API AnyExpr rfft(const AnyExpr& a, const FftOptions& options = {});
CLAVE_API AnyExpr irfft(const AnyExpr& a, const FftOptions& options = {});

namespace detail {

template <class A>
concept InexactOperand =
    NumericOperand<A> && !is_promoted<ItemOf<A>> && DType(scalar_of<ItemOf<A>>).is_inexact();

template <class A>
using FftPart = std::conditional_t<part_type(scalar_of<ItemOf<A>>) == ScalarType::float64, double, float>;
template <class A>
using FftResult = Pending<std::complex<FftPart<A>>>;

/// An `Axis` or `Axes`.
template <class X>
concept AxesLike = std::is_same_v<X, Axis> || std::is_same_v<X, Axes>;

}  // namespace detail

/// The transform of floats or complex numbers: `fft(a)`, `fft(a, Axes{0, 1})` or `fft(a, {.lengths =
/// {512}})`.
template <detail::InexactOperand A>
detail::FftResult<A> fft(const A& a, const FftOptions& options = {}) {
    return detail::FftResult<A>(fft(AnyExpr(a), options));
}
template <detail::InexactOperand A>
auto fft(const A& a, const detail::AxesLike auto& axes) {
    return fft(a, FftOptions{axes});
}

/// The inverse of `fft`.
template <detail::InexactOperand A>
detail::FftResult<A> ifft(const A& a, const FftOptions& options = {}) {
    return detail::FftResult<A>(ifft(AnyExpr(a), options));
}
template <detail::InexactOperand A>
auto ifft(const A& a, const detail::AxesLike auto& axes) {
    return ifft(a, FftOptions{axes});
}

/// The transform of real items. Of n along the real axis it gives n / 2 + 1, which the rest mirror.
template <detail::InexactOperand A>
detail::FftResult<A> rfft(const A& a, const FftOptions& options = {}) {
    return detail::FftResult<A>(rfft(AnyExpr(a), options));
}
template <detail::InexactOperand A>
auto rfft(const A& a, const detail::AxesLike auto& axes) {
    return rfft(a, FftOptions{axes});
}

/// The inverse of `rfft`. Of m along the real axis it gives 2 (m - 1), unless there are `lengths`.
template <detail::InexactOperand A>
Pending<detail::FftPart<A>> irfft(const A& a, const FftOptions& options = {}) {
    return Pending<detail::FftPart<A>>(irfft(AnyExpr(a), options));
}
template <detail::InexactOperand A>
auto irfft(const A& a, const detail::AxesLike auto& axes) {
    return irfft(a, FftOptions{axes});
}

}  // namespace clave
