// Straight-line code for a short transform. A value is the name of a variable.

#include "ops/fft/butterflies.hpp"

#include "codegen/body_code.hpp"
#include "ops/fft/factors.hpp"
#include "ops/fft/roots.hpp"

#include <fmt/format.h>

#include <numeric>

namespace clave::detail {
namespace {

using fmt::format;

class ButterflyWriter {
public:
    explicit ButterflyWriter(DType dtype) : is_single_(dtype == ScalarType::complex64) {}

    std::string value(const std::string& code) {
        lines.push_back(format("const clave_z t{} = {};", lines.size(), code));
        return format("t{}", lines.size() - 1);
    }

    // NOLINTNEXTLINE(misc-no-recursion): once for each factor
    Lines transform(const Lines& x) {
        const std::size_t n = x.size();
        if (n == 1) return x;
        if (n == 2) return {sum(x[0], x[1]), difference(x[0], x[1])};
        if (n == 4) return of_four(x);
        const std::size_t p = n % 4 == 0 ? 4 : prime_factors(n).back();
        if (p == n) return of_odd_prime(x);

        // Cooley and Tukey's split, or Good and Thomas's, which needs no twiddles.
        const std::size_t m = n / p;
        const bool is_coprime = std::gcd(p, m) == 1;
        std::vector<Lines> columns(m);
        for (std::size_t a = 0; a < p; ++a) {
            Lines part;
            for (std::size_t b = 0; b < m; ++b) part.push_back(x[((is_coprime ? m : 1) * a + p * b) % n]);
            part = transform(part);
            for (std::size_t k = 0; k < m; ++k)
                columns[k].push_back(turned(part[k], is_coprime ? 0 : a * k, n));
        }
        for (Lines& column : columns) column = transform(column);
        Lines y;
        // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): p is a factor of n
        for (std::size_t k = 0; k < n; ++k) y.push_back(columns[k % m][is_coprime ? k % p : k / m]);
        return y;
    }

    Lines lines;

private:
    std::string number(long double exact) const {
        return is_single_ ? format("{:#.9g}f", static_cast<float>(exact))
                          : format("{:#.17g}", static_cast<double>(exact));
    }
    std::string sum(const std::string& a, const std::string& b) { return value(format("{} + {}", a, b)); }
    std::string difference(const std::string& a, const std::string& b) {
        return value(format("{} - {}", a, b));
    }
    /// a + sign i b
    std::string crossed(const std::string& a, char sign, const std::string& b) {
        return value(format("fma(SWAP({}), {}SIGNS, {})", b, sign, a));
    }

    std::string turned(const std::string& x, std::size_t k, std::size_t n) {
        if (k == 0) return x;
        if (4 * k == n) return value(format("SWAP({}) * -SIGNS", x));
        const Exact root = root_of_unity(k, n);
        return value(
            format("clave_turn({}, (clave_pair)({}, {}))", x, number(root.real()), number(root.imag())));
    }

    Lines of_four(const Lines& x) {
        const Lines even = {sum(x[0], x[2]), difference(x[0], x[2])};
        const Lines odd = {sum(x[1], x[3]), difference(x[1], x[3])};
        return {sum(even[0], odd[0]), crossed(even[1], '-', odd[1]), difference(even[0], odd[0]),
                crossed(even[1], '+', odd[1])};
    }

    /// Items j and n - j share their cosines and sines.
    Lines of_odd_prime(const Lines& x) {
        const std::size_t n = x.size();
        Lines sums(n);
        Lines differences(n);
        Lines y(n, x[0]);
        for (std::size_t j = 1; 2 * j < n; ++j) {
            sums[j] = sum(x[j], x[n - j]);
            differences[j] = difference(x[j], x[n - j]);
            y[0] = sum(y[0], sums[j]);
        }
        const auto add_term = [this](const std::string& total, const std::string& item, long double factor) {
            return value(total.empty() ? format("{} * {}", item, number(factor))
                                       : format("fma({}, (clave_z)({}), {})", item, number(factor), total));
        };
        for (std::size_t k = 1; 2 * k < n; ++k) {
            std::string cosines = x[0];
            std::string sines;
            for (std::size_t j = 1; 2 * j < n; ++j) {
                const Exact root = root_of_unity(j * k, n);
                cosines = add_term(cosines, sums[j], root.real());
                sines = add_term(sines, differences[j], root.imag());
            }
            y[k] = crossed(cosines, '+', sines);
            y[n - k] = crossed(cosines, '-', sines);
        }
        return y;
    }

    bool is_single_;
};

}  // namespace

std::string butterfly_source(std::uint64_t radix, DType dtype) {
    ButterflyWriter writer(dtype);
    Lines items;
    for (std::uint64_t i = 0; i < radix; ++i) items.push_back(writer.value(format("x[{}]", i)));
    items = writer.transform(items);
    for (std::uint64_t i = 0; i < radix; ++i) writer.lines.push_back(format("x[{}] = {};", i, items[i]));
    return format("ALWAYS_INLINE void clave_dft{}(clave_z* x) {{\n    {}\n}}\n", radix,
                  fmt::join(writer.lines, "\n    "));
}

}  // namespace clave::detail
