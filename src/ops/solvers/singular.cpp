#include "ops/solvers/singular.hpp"

#include <clave/reduce.hpp>
#include <clave/reindex.hpp>

#include "core/math.hpp"
#include "evaluate/evaluate.hpp"

#include <algorithm>

namespace clave::detail {
namespace {

/// One group takes some milliseconds at this size, which would dwarf the solve of a larger matrix.
constexpr std::uint64_t most_exact_rows = 256;
constexpr std::uint64_t most_exact_groups = 2048;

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

void refuse_singular(const Solver& solver, const AnyExpr& a, const AnyView& verdicts) {
    // Larger matrices are never doubtful, and so are not read.
    const std::uint64_t n = rows_of(a) <= most_exact_rows ? rows_of(a) : 1;
    const AnyView items =
        n == rows_of(a) ? view_of(with_one_leading_axis(a), solver.name()) : solver.array({1, 1, 1}).view();
    const std::uint64_t run = divide_up(verdicts.size(), solver.gpu_shape() ? most_exact_groups : 64);
    const std::uint64_t groups = divide_up(verdicts.size(), run);
    const std::uint64_t local_rows = solver.gpu_shape() && n <= 32 ? 32 : 0;
    const AnyView room = solver.array(local_rows != 0 ? 1 : groups * n * n, ScalarType::uint32);
    const AnyView firsts = solver.array(groups, ScalarType::int64);
    {
        const std::uint64_t group = solver.group_for(n, solver_tuning::column_group);
        Launch launch(solver.kernel("first_singular", group, {"ops/solvers/singular.cl"},
                                    fmt::format("#define LOCAL_ROWS {}\n", local_rows)));
        solver.add(launch, items, Use::read);
        add_array(launch, verdicts, Use::read, solver.name());
        for (const AnyView* each : {&room, &firsts}) add_output(launch, *each, solver.name());
        solver.run(launch.arg(verdicts.size()).arg(run), {n}, groups, group, "singular", verdicts);
    }
    with_host({firsts.as_const()}, [name = solver.name(),
                                    batch = batch_of(a.shape())](std::span<const AnyView> views) {
        std::vector<std::int64_t> found(views[0].size());
        views[0].copy_to(std::as_writable_bytes(std::span(found)));
        const auto first = std::ranges::find_if(found, [](std::int64_t member) { return member >= 0; });
        if (first != found.end()) fail<LinAlgError>("{}: {} is singular", name, matrix_name(batch, *first));
    });
}

}  // namespace clave::detail
