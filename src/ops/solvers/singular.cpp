#include "ops/solvers/singular.hpp"

#include <clave/indexing.hpp>
#include <clave/reduce.hpp>
#include <clave/reindex.hpp>
#include <clave/solvers.hpp>
#include <clave/sources.hpp>

#include "evaluate/evaluate.hpp"
#include "ops/solvers/lapack.hpp"

#include <algorithm>
#include <cmath>

namespace clave::detail {
namespace {

/// Exact elimination takes the host 10 ms at this size, and would dwarf the solve of a larger matrix.
constexpr std::uint64_t most_exact_rows = 256;

// Every float is a whole number times a power of two, and so has a residue. A determinant that is not 0 has
// the residue 0 once in three billion times. No two powers of two have the same one, and -1 has a root.
constexpr std::uint64_t prime = 3141593597;
constexpr std::uint64_t root_of_minus_one = 2296453533;
static_assert((root_of_minus_one * root_of_minus_one + 1) % prime == 0);

/// Times a power of two that is the same for all.
std::uint64_t residue_of(double x) {
    int exponent = 0;
    std::uint64_t residue =
        static_cast<std::uint64_t>(std::ldexp(std::frexp(std::abs(x), &exponent), 53)) % prime;
    for (std::uint64_t left = exponent + 1100, power = 2; left != 0; left /= 2, power = power * power % prime)
        residue = left % 2 != 0 ? residue * power % prime : residue;
    return x < 0 ? prime - residue : residue;
}

/// The `parts` are those of n x n real or complex items.
template <class Real>
bool is_exactly_singular(std::span<const Real> parts, std::uint64_t n) {
    if (!std::ranges::all_of(parts, [](Real x) { return std::isfinite(x); })) return false;
    const std::uint64_t step = parts.size() / (n * n);
    std::vector<std::uint64_t> items(n * n);
    for (std::uint64_t i = 0; i < items.size(); ++i) {
        const std::uint64_t imaginary = step == 2 ? residue_of(parts[2 * i + 1]) * root_of_minus_one : 0;
        items[i] = (residue_of(parts[step * i]) + imaginary) % prime;
    }
    for (std::uint64_t j = 0; j < n; ++j) {
        std::uint64_t other = j;
        while (other < n && items[other * n + j] == 0) ++other;
        if (other == n) return true;
        std::uint64_t* const pivots = &items[j * n];
        if (other != j) std::swap_ranges(pivots, pivots + n, &items[other * n]);
        for (std::uint64_t i = j + 1; i < n; ++i) {
            std::uint64_t* const row = &items[i * n];
            for (std::uint64_t c = j + 1; c < n; ++c)
                row[c] = (row[c] * pivots[j] % prime + (prime - row[j]) * pivots[c]) % prime;
        }
    }
    return false;
}

/// The place of the first among `matrices`.
template <class Real>
std::optional<std::uint64_t> first_singular(const AnyExpr& matrices) {
    const std::uint64_t n = rows_of(matrices);
    const std::uint64_t each = n * n * matrices.dtype().size() / sizeof(Real);
    std::vector<Real> parts(matrices.shape()[0] * each);
    matrices.copy_to(std::as_writable_bytes(std::span(parts)));
    return first_failure(matrices.shape()[0], n * n * (n + 100), [&](std::uint64_t i) {
        return !is_exactly_singular(std::span<const Real>(parts).subspan(i * each, each), n);
    });
}

/// Without the matrices' items, none is doubtful.
void refuse_now(std::string_view name, const AnyView& verdicts, const AnyView* a) {
    std::vector<Pivots> seen(verdicts.size());
    verdicts.copy_to(std::as_writable_bytes(std::span(seen)));
    auto first = static_cast<std::uint64_t>(std::ranges::find(seen, Pivots::zero) - seen.begin());
    std::vector<std::int64_t> doubtful;
    for (std::uint64_t i = 0; i < first && a != nullptr; ++i) {
        if (seen[i] == Pivots::doubtful) doubtful.push_back(static_cast<std::int64_t>(i));
    }
    if (!doubtful.empty()) {
        const AnyExpr some =
            take(with_one_leading_axis(AnyExpr(*a)), AnyExpr(upload(a->device(), doubtful)), Axis{0});
        const bool is_single = part_type(a->dtype().scalar()) == ScalarType::float32;
        if (const auto found = is_single ? first_singular<float>(some) : first_singular<double>(some))
            first = doubtful[*found];
    }
    if (first < seen.size())
        fail<LinAlgError>("{}: {} is singular", name, matrix_name(verdicts.shape(), first));
}

}  // namespace

AnyView judge_pivots(const Solver& solver, const AnyView& factors, bool is_triangle) {
    const auto verdict = [](const AnyExpr& holds, Pivots what, const AnyExpr& otherwise) {
        return AnyExpr::call("where", {holds, AnyExpr::scalar(static_cast<std::uint8_t>(what)), otherwise});
    };
    const AnyExpr pivots = diagonal_of(factors);
    AnyExpr rest = static_cast<int>(Pivots::sound);
    if (!is_triangle && rows_of(factors) <= most_exact_rows) {
        const auto size = [](const AnyExpr& items) { return AnyExpr::call("abs", {items}); };
        const AnyExpr terms = tril(size(transposes_of(factors)), -1);
        const AnyExpr above = reduction(terms, Reduction::sum, {.axis = Axis{-1}, .keepdims = true});
        const AnyExpr least = AnyExpr::call("multiply", {above, doubtful_part(solver)});
        rest = verdict(AnyExpr::call("less_equal", {size(pivots), least}), Pivots::doubtful, rest);
    }
    return reduce(verdict(AnyExpr::call("equal", {pivots, 0}), Pivots::zero, rest), Reduction::max,
                  {Axes{-2, -1}});
}

void refuse_singular(std::string_view name, const AnyExpr& a, const AnyView& verdicts) {
    std::vector views{verdicts.as_const()};
    if (rows_of(a) <= most_exact_rows) views.push_back(view_of(a, name).as_const());
    with_host(std::move(views), [name](std::span<const AnyView> given) {
        refuse_now(name, given[0], given.size() == 2 ? &given[1] : nullptr);
    });
}

}  // namespace clave::detail
