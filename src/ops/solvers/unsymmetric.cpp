// The eigenvalues of any square matrix. LAPACK balances it, the device takes it to Hessenberg form, and
// LAPACK iterates on that.

#include "ops/solvers/lapack.hpp"
#include "ops/solvers/reductions.hpp"
#include "ops/solvers/spectra.hpp"

#include <algorithm>
#include <cmath>

namespace clave::detail {
namespace {

/// A batch on the host, stored by columns.
template <class T>
class Unsymmetric {
public:
    using Real = decltype(std::abs(T()));
    using Complex = std::complex<Real>;

    static void run(std::string_view name, const AnyView& a, const AnyView& values, const AnyView& vectors) {
        Unsymmetric(name, a, vectors.size() != 0).solve(a, values, vectors);
    }

private:
    static constexpr bool is_real = std::is_same_v<T, Real>;

    /// What was done to a matrix before its reduction.
    struct Balance {
        int exponent = 0;
        std::int64_t low = 0;
        std::int64_t high = 0;
    };

    Unsymmetric(std::string_view name, const AnyView& a, bool has_vectors)
        : name_(name),
          batch_(batch_of(a.shape())),
          n_(rows_of(a)),
          gebal_(name, "gebal"),
          hseqr_(name, "hseqr"),
          trevc_(name, "trevc3"),
          gebak_(name, "gebak"),
          items_(a.size()),
          basis_(has_vectors ? a.size() : 0),
          balances_(batch_.size()),
          scales_(batch_.size() * n_),
          values_(batch_.size() * n_),
          vectors_(basis_.size()) {}

    void solve(const AnyView& a, const AnyView& values, const AnyView& vectors) {
        download(a, items_);
        if (const auto bad =
                first_failure(batch_.size(), 20 * n_ * n_, [this](std::uint64_t i) { return balance(i); }))
            fail<LinAlgError>("{}: {} has an infinity or a NaN", name_, matrix_name(batch_, *bad));
        reduce(Solver(name_, a.device(), a.dtype()));
        if (const auto bad =
                first_failure(batch_.size(), 400 * n_ * n_, [this](std::uint64_t i) { return iterate(i); }))
            fail<LinAlgError>("{}: the iteration did not converge for {}", name_, matrix_name(batch_, *bad));
        values.copy_from(std::as_bytes(std::span(values_)));
        if (!vectors_.empty()) transposes_of(vectors).copy_from(std::as_bytes(std::span(vectors_)));
    }

    static void download(const AnyView& matrices, std::vector<T>& columns) {
        transposes_of(matrices).copy_to(std::as_writable_bytes(std::span(columns)));
    }

    /// Also brings the largest item within LAPACK's safe range, since the iteration takes tiny ones for
    /// zeros.
    bool balance(std::uint64_t member) {
        T* const matrix = &items_[member * n_ * n_];
        const std::span parts(reinterpret_cast<Real*>(matrix), n_ * n_ * (is_real ? 1 : 2));
        if (!std::ranges::all_of(parts, [](Real x) { return std::isfinite(x); })) return false;
        Balance& done = balances_[member];
        gebal_('B', n_, matrix, n_, &done.low, &done.high, &scales_[member * n_]);
        constexpr int safe = std::numeric_limits<Real>::max_exponent / 2 - std::numeric_limits<Real>::digits;
        std::frexp(std::ranges::max(parts, {}, [](Real x) { return std::abs(x); }), &done.exponent);
        done.exponent -= std::clamp(done.exponent, -safe, safe);
        if (done.exponent != 0) {
            for (Real& part : parts) part = std::ldexp(part, -done.exponent);
        }
        return true;
    }

    void reduce(const Solver& solver) {
        const AnyView matrices = solver.array({batch_.size(), n_, n_});
        matrices.copy_from(std::as_bytes(std::span(items_)));
        const ReducedForm reduced = reduce_to_hessenberg(solver, transposes_of(matrices));
        download(reduced.form, items_);
        if (basis_.empty()) return;
        fill_with_identity(matrices);
        reduced.left.apply(solver, matrices, true);
        download(matrices, basis_);
    }

    bool iterate(std::uint64_t member) {
        const bool has_vectors = !basis_.empty();
        T* const form = &items_[member * n_ * n_];
        T* const basis = has_vectors ? &basis_[member * n_ * n_] : nullptr;
        const auto [exponent, low, high] = balances_[member];
        // With this much, both routines work in blocks.
        const std::uint64_t room = n_ * std::min<std::uint64_t>(2 * n_ + 3, 129);
        std::vector<T> work(room);
        std::vector<Real> parts(2 * n_);
        Complex* const values = &values_[member * n_];
        const char job = has_vectors ? 'S' : 'E';
        const char update = has_vectors ? 'V' : 'N';
        std::int64_t made = 0;
        if constexpr (is_real) {
            if (!hseqr_(job, update, n_, 1, n_, form, n_, parts.data(), &parts[n_], basis, n_, work.data(),
                        room))
                return false;
            for (std::uint64_t j = 0; j < n_; ++j) values[j] = {parts[j], parts[n_ + j]};
            if (has_vectors)
                trevc_('R', 'B', nullptr, n_, form, n_, nullptr, 1, basis, n_, n_, &made, work.data(), room);
        } else {
            if (!hseqr_(job, update, n_, 1, n_, form, n_, values, basis, n_, work.data(), room)) return false;
            if (has_vectors) {
                trevc_('R', 'B', nullptr, n_, form, n_, nullptr, 1, basis, n_, n_, &made, work.data(), room,
                       parts.data(), n_);
            }
        }
        if (has_vectors) {
            gebak_('B', 'R', n_, low, high, &scales_[member * n_], n_, basis, n_);
            unpack(values, basis, &vectors_[member * n_ * n_]);
        }
        for (Complex& value : std::span(values, n_))
            value = {std::ldexp(value.real(), exponent), std::ldexp(value.imag(), exponent)};
        return true;
    }

    /// A real matrix's pair of conjugate vectors comes as two columns of parts. As in NumPy, each vector gets
    /// length 1, and the largest item of a complex one is real.
    void unpack(const Complex* values, const T* packed, Complex* vectors) const {
        for (std::uint64_t j = 0; j < n_; ++j, packed += n_, vectors += n_) {
            const std::span vector(vectors, n_);
            const bool is_paired = is_real && values[j].imag() != 0;
            if (is_paired && values[j].imag() < 0) {
                std::transform(vectors - n_, vectors, vectors, [](Complex z) { return std::conj(z); });
                continue;
            }
            for (std::uint64_t i = 0; i < n_; ++i)
                vector[i] = is_paired ? Complex(std::real(packed[i]), std::real(packed[n_ + i])) : packed[i];
            Complex& largest = *std::ranges::max_element(vector, {}, [](Complex z) { return std::abs(z); });
            const Complex unit = is_real && !is_paired ? std::abs(largest) : largest;
            double squares = 0;
            for (Complex& item : vector) squares += std::norm(item /= unit);
            largest.imag(0);
            for (Complex& item : vector) item /= static_cast<Real>(std::sqrt(squares));
        }
    }

    std::string_view name_;
    Shape batch_;
    std::uint64_t n_;
    Lapack<T> gebal_, hseqr_, trevc_, gebak_;
    std::vector<T> items_;
    std::vector<T> basis_;
    std::vector<Balance> balances_;
    std::vector<Real> scales_;
    std::vector<Complex> values_;
    std::vector<Complex> vectors_;
};

}  // namespace

void general_spectrum(std::string_view name, const AnyView& a, const AnyView& values,
                      const AnyView& vectors) {
    switch (a.dtype().scalar()) {
        case ScalarType::float32: return Unsymmetric<float>::run(name, a, values, vectors);
        case ScalarType::float64: return Unsymmetric<double>::run(name, a, values, vectors);
        case ScalarType::complex64: return Unsymmetric<std::complex<float>>::run(name, a, values, vectors);
        default: return Unsymmetric<std::complex<double>>::run(name, a, values, vectors);
    }
}

}  // namespace clave::detail
