// What elimination gives: solutions, inverses, determinants, and the factors themselves.

#include <clave/reindex.hpp>

#include "core/math.hpp"
#include "evaluate/evaluate.hpp"
#include "ops/checks.hpp"
#include "ops/solvers/elimination.hpp"
#include "ops/solvers/operands.hpp"
#include "ops/solvers/singular.hpp"
#include "ops/solvers/small.hpp"
#include "ops/solvers/triangular.hpp"

namespace clave {
namespace detail {
namespace {

/// Waits for the device.
void refuse_indefinite(const Shape& batch, const AnyView& factors) {
    with_host({diagonal_of(factors).as_const()}, [batch](std::span<const AnyView> views) {
        const std::optional<std::uint64_t> item = first_true(AnyExpr::call("equal", {views[0], 0}));
        if (!item) return;
        const std::uint64_t n = rows_of(views[0]);
        fail<LinAlgError>(
            "cholesky: {} is not positive definite: its leading minor of order {} is not positive",
            matrix_name(batch, *item / n), *item % n + 1);
    });
}

struct GivenTriangle {
    Triangle triangle;
    Diagonal diagonal;
};

void solve_small(const Solver& solver, const LinearSystem& system, const AnyView& x,
                 std::optional<GivenTriangle> given) {
    std::array operands{view_of(system.a, solver.name()), view_of(system.b, solver.name()), x};
    if (given && given->triangle == Triangle::lower)
        operands = {reversed(operands[0], true), reversed(operands[1], false), reversed(x, false)};
    AnyView verdicts = small_solve(solver, operands[0], operands[1], operands[2],
                                   given ? std::optional(given->diagonal) : std::nullopt);
    if (given && given->diagonal == Diagonal::unit) return;
    // A matrix is named by its place in its own batch, however often it is broadcast.
    const Shape own = batch_of(system.a.shape());
    for (int axis = 0, added = system.batch.rank() - own.rank(); axis < system.batch.rank(); ++axis)
        verdicts = verdicts.slice(0, axis < added ? 1 : own[axis - added], 1, Axis{axis});
    refuse_singular(solver, system.a, verdicts.is_contiguous() ? verdicts : verdicts.clone().view());
}

AnyArray solve_system(std::string_view name, const LinearSystem& system,
                      std::optional<GivenTriangle> given = {}) {
    const Solver solver(name, system.a.device(), system.a.dtype());
    AnyArray solution = solver.array(system.solution_shape());
    if (solution.size() == 0) return solution;
    const AnyView x =
        solution.view().reshape(followed_by(system.batch, {rows_of(system.b), columns_of(system.b)}));
    if (are_small(solver, system.a)) {
        solve_small(solver, system, x, given);
        return solution;
    }
    const Shape batch = batch_of(system.a.shape());
    solver.fill(x, system.b);
    AnyView triangles;
    if (given) {
        triangles = view_of(system.a, name);
    } else {
        const LuFactors lu = factor_lu(solver, system.a);
        triangles = with_batch(lu.factors, batch);
        exchange_rows(solver, with_batch(lu.pivots, batch), x);
        substitute(solver, {triangles, Triangle::lower, Diagonal::unit}, x);
    }
    const GivenTriangle last = given.value_or(GivenTriangle{Triangle::upper, Diagonal::stored});
    substitute(solver, {triangles, last.triangle, last.diagonal}, x);
    if (last.diagonal == Diagonal::stored)
        refuse_singular(solver, system.a, judge_pivots(solver, triangles, given.has_value()));
    return solution;
}

/// The value, the sign and the logarithm.
std::array<AnyArray, 3> determinants(std::string_view name, const AnyExpr& given) {
    const AnyExpr a = checked_squares(name, given);
    const Solver solver(name, a.device(), a.dtype());
    const Shape batch = batch_of(a.shape());
    std::array results{solver.array(batch), solver.array(batch), solver.array(batch, solver.real())};
    if (a.shape().size() == 0) {
        for (AnyArray& each : results) each.view().assign(&each == &results[2] ? 0 : 1);
        return results;
    }
    const LuFactors lu = factor_lu(solver, a);
    const std::uint64_t group = solver.group_for(0);
    Launch launch(solver.kernel("determinant", group, {"ops/solvers/determinant.cl"}));
    solver.add(launch, lu.factors, Use::read);
    solver.add(launch, lu.pivots, Use::read);
    for (AnyArray& each : results) solver.add(launch, each.view().reshape({batch.size(), 1, 1}), Use::write);
    solver.run(launch.arg(batch.size()), {rows_of(a)}, divide_up(batch.size(), group), group, "pivots",
               results[0]);
    return results;
}

}  // namespace
}  // namespace detail

AnyArray solve(const AnyExpr& a, const AnyExpr& b) {
    return detail::solve_system("solve", {"solve", detail::checked_squares("solve", a), b});
}

AnyArray solve_triangular(const AnyExpr& a, const AnyExpr& b, Triangle triangle, Diagonal diagonal) {
    constexpr std::string_view name = "solve_triangular";
    return detail::solve_system(name, {name, detail::checked_squares(name, a), b}, {{triangle, diagonal}});
}

AnyArray inv(const AnyExpr& a) {
    using namespace detail;
    const AnyExpr items = checked_squares("inv", a);
    const std::uint64_t n = rows_of(items);
    return solve_system("inv", {"inv", items, identity_matrix(items.device(), items.dtype(), n, n)});
}

AnyArray det(const AnyExpr& a) { return std::move(detail::determinants("det", a)[0]); }

SignedLog<AnyArray, AnyArray> slogdet(const AnyExpr& a) {
    auto [value, sign, log] = detail::determinants("slogdet", a);
    return {std::move(sign), std::move(log)};
}

AnyArray cholesky(const AnyExpr& a, Triangle triangle) {
    using namespace detail;
    const AnyExpr items = checked_squares("cholesky", a);
    const Solver solver("cholesky", items.device(), items.dtype());
    AnyArray factor = solver.array(items.shape());
    if (factor.size() == 0) return factor;
    // U is the transpose of the transpose's L.
    const bool is_lower = triangle == Triangle::lower;
    const AnyView flat = with_one_leading_axis(factor.view());
    factor_cholesky(solver, is_lower ? items : transposes_of(items), is_lower ? flat : transposes_of(flat));
    refuse_indefinite(batch_of(items.shape()), flat);
    return factor;
}

Lu<AnyArray> lu(const AnyExpr& a) {
    using namespace detail;
    const AnyExpr items = checked_matrices("lu", a);
    const Device device = items.device();
    const Shape batch = batch_of(items.shape());
    const std::uint64_t m = rows_of(items);
    const std::uint64_t steps = std::min(m, columns_of(items));
    const Solver solver("lu", device, items.dtype());
    Lu<AnyArray> result{{},
                        solver.array(followed_by(batch, {m, steps})),
                        solver.array(followed_by(batch, {steps, columns_of(items)}))};
    const AnyView order =
        AnyArray(broadcast_to(AnyExpr::iota(device, ScalarType::int32, {m, 1}), {batch.size(), m, 1}));
    if (items.shape().size() != 0) {
        const auto [factors, pivots] = factor_lu(solver, items);
        exchange_rows(solver, pivots, order, true);
        const AnyExpr ones = identity_matrix(device, items.dtype(), m, steps);
        with_one_leading_axis(result.lower.view())
            .assign(AnyExpr::call("add", {tril(block_of(factors, {}, {0, steps}), -1), ones}));
        with_one_leading_axis(result.upper.view()).assign(triu(block_of(factors, {0, steps}, {})));
    }
    result.permutation = Array<std::int64_t>(
        AnyArray(AnyExpr(order).reshape(followed_by(batch, {m})).cast(ScalarType::int64)));
    return result;
}

}  // namespace clave
