// What the transforms mean: their checks, their lengths and their scales. Padding, the inverse of a real
// transform, and lengths with a huge prime factor are compositions, which fuse with the passes.

#include <clave/fft.hpp>
#include <clave/reindex.hpp>

#include "graph/build.hpp"
#include "ops/checks.hpp"
#include "ops/fft/transform.hpp"
#include "registry/entry.hpp"
#include "runtime/context.hpp"
#include "types/types.hpp"

#include <cmath>
#include <complex>
#include <numbers>

namespace clave {
namespace detail {
namespace {

/// Such an array is beyond any device, and the arithmetic on its positions stays within 64 bits.
constexpr std::int64_t longest_transform = std::int64_t{1} << 40;

AnyExpr times(const AnyExpr& a, const AnyExpr& b) { return AnyExpr::call("multiply", {a, b}); }

/// The positions along an axis of an array, for broadcasting against that.
AnyExpr positions_along(const AnyExpr& array, int axis, std::uint64_t count) {
    std::vector<std::uint64_t> extents(array.shape().rank() - axis, 1);
    extents[0] = count;
    return make_expr(position_node(array.device(), Shape(extents)));
}

AnyExpr extended(const AnyExpr& a, int axis, std::uint64_t length, PadMode mode) {
    PadWidths widths = 0;
    widths.pairs.resize(a.shape().rank());
    widths.pairs[axis].second = static_cast<std::int64_t>(length - a.shape()[axis]);
    return pad(a, widths, mode);
}

/// Cut, or padded with zeros.
AnyExpr resized(const AnyExpr& a, int axis, std::uint64_t length) {
    if (length == a.shape()[axis]) return a;
    return length < a.shape()[axis] ? a.slice(0, length, 1, Axis{axis})
                                    : extended(a, axis, length, PadMode::constant);
}

/// exp(-pi i j^2 / length). The square is reduced exactly, so that the angle is small.
AnyExpr chirp(const AnyExpr& j, std::int64_t length, DType dtype) {
    const AnyExpr wide = j.cast(ScalarType::uint64);
    const AnyExpr turns =
        AnyExpr::call("remainder", {AnyExpr::call("add", {times(wide, wide), length}), 2 * length});
    const AnyExpr centred = AnyExpr::call("subtract", {turns.cast(ScalarType::int64), length});
    const std::complex<double> step(0, -std::numbers::pi / static_cast<double>(length));
    return AnyExpr::call("exp", {times(centred.cast(part_type(dtype.scalar())), step)});
}

/// Bluestein's method makes a transform of any length a convolution, of a length that has passes.
AnyExpr by_bluestein(const AnyExpr& items, int axis, const Transform& whole) {
    const std::uint64_t length = items.shape()[axis];
    if (length > INT32_MAX)
        fail("{}: a length with a huge prime factor is below 2^31, not {}", whole.name, length);
    const std::uint64_t size = smooth_length(2 * length - 1);
    const auto wave = [&](const AnyExpr& j, bool is_conjugate) {
        const AnyExpr plain = chirp(j, static_cast<std::int64_t>(length), items.dtype());
        return is_conjugate ? AnyExpr::call("conj", {plain}) : plain;
    };
    const auto along = [&](const AnyExpr& a, bool is_inverse) {
        Transform part{
            whole.name, {}, Spectrum::whole, is_inverse, is_inverse ? 1 / static_cast<double>(size) : 1};
        part.axes.push_back(axis + a.shape().rank() - items.shape().rank());
        return transformed(a, part);
    };
    const AnyExpr j = positions_along(items, axis, size);
    const AnyExpr filter =
        wave(AnyExpr::call("minimum", {j, AnyExpr::call("subtract", {size, j})}), !whole.is_inverse);
    const AnyExpr own = wave(positions_along(items, axis, length), whole.is_inverse);
    const AnyExpr product = times(along(resized(times(items, own), axis, size), false), along(filter, false));
    return times(resized(along(product, true), axis, length), own);
}

/// What a transform of real items gives of their whole spectrum.
AnyExpr of_real_items(const AnyExpr& whole, int axis, Spectrum spectrum) {
    const std::uint64_t length = whole.shape()[axis];
    if (spectrum == Spectrum::hartley)
        return AnyExpr::call("subtract", {AnyExpr::call("real", {whole}), AnyExpr::call("imag", {whole})});
    const AnyExpr half = resized(whole, axis, length / 2 + 1);
    const AnyExpr is_complex = AnyExpr::call(
        "remainder", {times(positions_along(half, axis, length / 2 + 1).cast(ScalarType::int64), 2), length});
    return AnyExpr::call("where", {is_complex, half, AnyExpr::call("real", {half})});
}

/// Of any lengths. The real axis must come first.
AnyExpr transformed_anyhow(AnyExpr items, const Transform& whole) {
    Transform rest = whole;
    rest.axes = {};
    for (const int axis : whole.axes) {
        if (items.shape()[axis] > 1 && has_passes(items, axis)) rest.axes.push_back(axis);
    }
    for (const int axis : whole.axes) {
        const bool is_real = axis == *whole.axes.begin() && whole.spectrum != Spectrum::whole;
        if (!rest.axes.contains(axis)) {
            if (items.shape()[axis] > 1) items = by_bluestein(items, axis, whole);
            if (is_real) items = of_real_items(items, axis, std::exchange(rest.spectrum, Spectrum::whole));
        } else if (axis == *rest.axes.begin()) {
            items = transformed(items, rest);
        }
    }
    return rest.axes.size != 0 || whole.scale == 1 ? items : times(items, whole.scale);
}

/// Real items are the Hartley transform of their spectrum's real parts less its imaginary ones.
AnyExpr hartley_spectrum(const AnyExpr& half, int axis, std::uint64_t length) {
    const AnyExpr all = extended(half, axis, length, length % 2 == 0 ? PadMode::reflect : PadMode::symmetric);
    const AnyExpr k = positions_along(all, axis, length);
    const AnyExpr imaginary = AnyExpr::call("imag", {all});
    const AnyExpr upper = AnyExpr::call("where", {AnyExpr::call("greater", {k, length / 2}), imaginary, 0});
    const AnyExpr is_lower = AnyExpr::call(
        "logical_and", {AnyExpr::call("greater", {k, 0}), AnyExpr::call("less", {k, (length + 1) / 2})});
    const AnyExpr odd = AnyExpr::call("where", {is_lower, AnyExpr::call("negative", {imaginary}), upper});
    return AnyExpr::call("add", {AnyExpr::call("real", {all}), odd}).cast(half.dtype());
}

/// The axes of a request with their lengths, the last first.
struct Request {
    Request(std::string_view name, const Shape& shape, const FftOptions& options, bool gives_real) {
        Axes given = options.axes.value_or(Axes());
        const auto count = static_cast<int>(std::min<std::size_t>(options.lengths.size(), Axes::most));
        for (int axis = options.axes ? 0 : -std::max(count, 1); axis < 0; ++axis) given.push_back(axis);
        const auto named = static_cast<std::size_t>(given.end() - given.begin());
        if (count != 0 && options.lengths.size() != named)
            fail("{}: it needs one length for each axis, but got {} for {}", name, options.lengths.size(),
                 named);
        for (std::size_t i = named; i-- > 0;) {
            const int axis = axis_in(shape, given.begin()[i], name);
            if (axes.contains(axis)) fail("{}: axis {} is named twice", name, axis);
            const auto own =
                static_cast<std::int64_t>(std::min<std::uint64_t>(shape[axis], 2 * longest_transform));
            const std::int64_t length =
                count != 0 ? options.lengths[i] : (gives_real && axes.size == 0 ? 2 * (own - 1) : own);
            if (length < 1 && count == 0 && own == 1)
                fail("irfft: one item along axis {} gives 2 (1 - 1) results; give their number", axis);
            if (length < 1 || length > longest_transform)
                fail("{}: the length along axis {} of shape {} is from 1 to 2^40, not {}", name, axis, shape,
                     length);
            axes.push_back(axis);
            lengths.push_back(length);
            items *= static_cast<double>(length);
        }
    }

    AxisList axes;
    std::vector<std::uint64_t> lengths;
    double items = 1;
};

enum class Kind : std::uint8_t { fft, ifft, rfft, irfft };

AnyExpr fourier(Kind kind, const AnyExpr& a, const FftOptions& options,
                ScalarType real = ScalarType::float64) {
    const std::string_view name =
        std::array{"fft", "ifft", "rfft", "irfft"}.at(static_cast<std::size_t>(kind));
    require_array(name, a);
    require_numbers(name, a);
    if (kind == Kind::rfft && a.dtype().is_complex())
        fail("rfft: it takes real items, not {}; use fft", a.dtype());
    const DType given = a.dtype().is_inexact() ? computed_type(a.dtype()) : real_on(a.device(), real);
    const DType dtype = complex_type(given.scalar());
    context_of(a.device(), name).require_support(name, dtype);
    const Request request(name, a.shape(), options, kind == Kind::irfft);
    if (request.axes.size == 0 && (kind == Kind::rfft || kind == Kind::irfft))
        fail("{}: it needs an axis", name);

    AnyExpr items = a;
    for (std::size_t i = 0; i < request.axes.size; ++i) {
        const std::uint64_t length = request.lengths[i];
        items = resized(items, request.axes.axes[i], kind == Kind::irfft && i == 0 ? length / 2 + 1 : length);
    }
    items = items.cast(dtype);
    const bool is_inverse = kind == Kind::ifft || kind == Kind::irfft;
    double scale = is_inverse == (options.norm == FftNorm::backward) ? 1 / request.items : 1;
    if (options.norm == FftNorm::ortho) scale = 1 / std::sqrt(request.items);
    if (kind != Kind::irfft) {
        return transformed_anyhow(
            items,
            {name, request.axes, kind == Kind::rfft ? Spectrum::half : Spectrum::whole, is_inverse, scale});
    }
    AxisList last;
    last.push_back(request.axes.axes[0]);
    items = transformed_anyhow(items, {name, request.axes.without(last), Spectrum::whole, true});
    return transformed_anyhow(hartley_spectrum(items, last.axes[0], request.lengths[0]),
                              {name, last, Spectrum::hartley, false, scale});
}

Entry fourier_entry(Kind kind, const char* name, const char* summary) {
    return {{name, "a|x, n=None, axis=-1, norm='backward', *, out=None",
             fmt::format(
                 "{}\n\nIt takes one axis, several, or with `axis=None` all. `n` has a length for each, to "
                 "which the items are cut or padded. `norm` is 'backward', 'ortho' or 'forward'.",
                 summary)},
            [kind](const Arguments& given) {
                const AnyExpr a = given.array("a");
                FftOptions options{
                    .norm = static_cast<FftNorm>(given.choice("norm", {"backward", "ortho", "forward"}))};
                if (given.has("n"))
                    options.lengths = to_integers({&given["n"], 1}, fmt::format("{}: n", given.name()));
                if (given.was_none("axis")) {
                    options.axes.emplace();
                    for (int axis = 0; axis < a.shape().rank(); ++axis) options.axes->push_back(axis);
                } else if (given.was_given("axis")) {
                    options.axes = given.axes("axis");
                }
                return fourier(kind, a, options, given.real());
            }};
}

const Entry fourier_entries[] = {
    fourier_entry(Kind::fft, "fft", "The discrete Fourier transform."),
    fourier_entry(Kind::ifft, "ifft", "The inverse of `fft`."),
    fourier_entry(Kind::rfft, "rfft",
                  "The Fourier transform of real items, up to the middle of the last axis named."),
    fourier_entry(Kind::irfft, "irfft", "The inverse of `rfft`. Give `n` for an odd length."),
};

}  // namespace
}  // namespace detail

AnyExpr fft(const AnyExpr& a, const FftOptions& options) { return fourier(detail::Kind::fft, a, options); }
AnyExpr ifft(const AnyExpr& a, const FftOptions& options) { return fourier(detail::Kind::ifft, a, options); }
AnyExpr rfft(const AnyExpr& a, const FftOptions& options) { return fourier(detail::Kind::rfft, a, options); }
AnyExpr irfft(const AnyExpr& a, const FftOptions& options) {
    return fourier(detail::Kind::irfft, a, options);
}

}  // namespace clave
