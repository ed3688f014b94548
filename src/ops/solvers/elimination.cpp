// Both factorisations go in blocks of columns, and halve each block until one group can factor it.

#include "ops/solvers/elimination.hpp"

#include <clave/reindex.hpp>

#include "core/math.hpp"
#include "evaluate/evaluate.hpp"
#include "ops/solvers/small.hpp"
#include "ops/solvers/triangular.hpp"
#include "runtime/settings.hpp"

#include <fmt/format.h>

namespace clave::detail {
namespace {

/// As many as one launch exchanges.
std::uint64_t lu_block_of(const Solver& solver) {
    return std::min(solver[solver_tuning::lu_block],
                    solver.gpu_shape() ? solver[solver_tuning::column_group] : UINT64_MAX);
}

std::string_view word_of(DType dtype) {
    return dtype.size() == 4 ? "uint" : (dtype.size() == 8 ? "uint2" : "uint4");
}

/// Leaves the `skipped` columns as they are.
void exchange_block(const Solver& solver, const AnyView& pivots, Interval rows, const AnyView& x,
                    Interval skipped, bool undoes = false) {
    const std::uint64_t columns = columns_of(x) - skipped.size();
    if (columns == 0) return;
    const Batch batch = batch_over({pivots, pivots, x});
    const std::uint64_t group =
        solver.group_for(rows.size() <= 64 ? 0 : UINT64_MAX, solver_tuning::column_group);
    const std::uint64_t run = solver.gpu_shape() ? 4 : 16;
    Launch launch(solver.kernel(
        "exchange", group, {"ops/solvers/exchange.cl"},
        fmt::format("#define RUN {}\n#define Word {}\n{}", run, word_of(x.dtype()), batch.definitions())));
    solver.add(launch, batch, {pivots, pivots, x});
    solver.run(launch, {rows.first, rows.end, columns, skipped.first, skipped.size(), undoes ? 1U : 0U},
               batch.count() * divide_up(columns, run), group, "exchange", block_of(x, rows, {}));
}

/// How a panel is factored: on a GPU's chip, by groups that keep a row in each work-item, or else in memory
/// by one.
struct PanelPlan {
    PanelPlan(const Solver& solver, std::uint64_t count, std::uint64_t rows)
        : group(solver.group_for(rows <= 64 ? 0 : UINT64_MAX, solver_tuning::column_group)) {
        const Context& context = context_of(solver.device(), solver.name());
        const bool may_wait = context.ptx_level() >= 70 && count == 1;
        is_on_chip = solver.gpu_shape() && rows <= group * (may_wait ? context.info().compute_units : 1);
        width = solver[solver_tuning::lu_panel];
        if (!is_on_chip) {
            group = solver.group_for(rows, solver_tuning::panel_group);
            return;
        }
        width = std::min<std::uint64_t>(2 * width, 32);
        while ((width + 4) * (group + 2) * solver.dtype().size() > solver[settings::local_bytes]) width /= 2;
        if (rows > group) {
            const Shape words(rows, 2, width * solver.dtype().size() / 4 + 4);
            posts = AnyArray(AnyExpr::zeros(solver.device(), ScalarType::uint64, words));
        }
    }

    std::uint64_t group;
    std::uint64_t width = 0;
    bool is_on_chip = false;
    AnyView posts;  ///< if several groups share the matrix
};

struct Elimination {
    /// Takes the `done` columns out of the later ones, up to `end`.
    void update(Interval done, std::uint64_t end) const {
        const AnyView upper = block_of(a, done, {done.end, end});
        substitute(solver, {block_of(a, done, done), Triangle::lower, Diagonal::unit}, upper);
        solver.subtract_product(block_of(a, {done.end}, done), upper,
                                block_of(a, {done.end}, {done.end, end}));
    }

    /// Exchanges rows only within the `block`.
    // NOLINTNEXTLINE(misc-no-recursion): each call halves the columns
    void factor(Interval columns, Interval block) const {
        if (columns.size() > panel.width) {
            const std::uint64_t middle = middle_of(columns, panel.width);
            factor({columns.first, middle}, block);
            update({columns.first, middle}, columns.end);
            return factor({middle, columns.end}, block);
        }
        factor_panel(columns);
        exchange_block(solver, pivots, columns, block_of(a, {}, block),
                       {columns.first - block.first, columns.end - block.first});
    }

    void factor_panel(Interval columns) const {
        const std::uint64_t groups =
            panel.is_on_chip ? divide_up(rows_of(a) - columns.first, panel.group) : 1;
        const bool has_posts = panel.posts.size() != 0;
        Launch launch(solver.kernel(
            "eliminate", panel.group,
            {"runtime/cooperation.cl", "ops/solvers/columns.cl", "ops/solvers/pivot.cl",
             panel.is_on_chip ? "ops/solvers/eliminate_gpu.cl" : "ops/solvers/eliminate.cl"},
            fmt::format("#define PANEL {}\n{}", panel.width, has_posts ? "#define SEVERAL\n" : "")));
        solver.add(launch, a, Use::write);
        solver.add(launch, pivots, Use::write);
        if (panel.is_on_chip)  // never a null buffer
            add_array(launch, has_posts ? panel.posts : pivots, Use::write, solver.name())
                .arg(static_cast<std::int32_t>(groups));
        solver.run(launch, {rows_of(a), columns.first, columns.size()}, a.shape()[0] * groups, panel.group,
                   "panel", block_of(a, {columns.first}, columns));
    }

    const Solver& solver;
    AnyView a;
    AnyView pivots;
    PanelPlan panel{solver, a.shape()[0], rows_of(a)};
};

struct Cholesky {
    /// Takes the `done` columns out of the later ones, up to `end`.
    void update(Interval done, std::uint64_t end) const {
        const Interval later{done.end, end};
        if (done.size() == 0) return;
        solver.subtract_product(block_of(a, {done.end}, done),
                                transposes_of(solver.conjugated(block_of(a, later, done))),
                                block_of(a, {done.end}, later));
    }

    // NOLINTNEXTLINE(misc-no-recursion): each call halves the columns
    void factor(Interval columns) const {
        if (columns.size() > solver.leaf()) {
            const std::uint64_t middle = middle_of(columns, solver.leaf());
            factor({columns.first, middle});
            update({columns.first, middle}, columns.end);
            return factor({middle, columns.end});
        }
        const AnyView corner = block_of(a, columns, columns);
        factor_corner(corner);
        if (columns.end == rows_of(a)) return;
        substitute(solver, {solver.conjugated(corner), Triangle::lower, Diagonal::stored},
                   transposes_of(block_of(a, {columns.end}, columns)));
    }

    void factor_corner(const AnyView& corner) const {
        const std::uint64_t group =
            solver.gpu_shape() ? std::min(solver[solver_tuning::column_group], solver.leaf() * solver.leaf())
                               : 1;
        Launch launch(solver.kernel("cholesky", group, {"ops/solvers/cholesky.cl"},
                                    fmt::format("#define LEAF {}\n", solver.leaf())));
        solver.add(launch, corner, Use::write);
        solver.run(launch, {rows_of(corner)}, a.shape()[0], group, "panel", corner);
    }

    const Solver& solver;
    AnyView a;
};

}  // namespace

LuFactors factor_lu(const Solver& solver, const AnyExpr& a) {
    const std::uint64_t steps = std::min(rows_of(a), columns_of(a));
    const AnyView pivots = solver.array({batch_of(a.shape()).size(), steps, 1}, ScalarType::int32);
    if (are_small(solver, a)) {
        const AnyView factors = with_one_leading_axis(solver.array(a.shape()).view());
        small_lu(solver, view_of(with_one_leading_axis(a), solver.name()), factors, pivots);
        return {factors, pivots};
    }
    const Elimination work{solver, solver.workspace(a), pivots};
    for (std::uint64_t first = 0; first < steps; first += lu_block_of(solver)) {
        const Interval block{first, std::min(first + lu_block_of(solver), steps)};
        work.factor(block, block);
        exchange_block(solver, pivots, block, work.a, block);
        work.update(block, columns_of(a));
    }
    return {work.a, pivots};
}

void exchange_rows(const Solver& solver, const AnyView& pivots, const AnyView& x, bool undoes) {
    const std::uint64_t block = lu_block_of(solver);
    const std::uint64_t blocks = divide_up(rows_of(pivots), block);
    for (std::uint64_t i = 0; i < blocks; ++i) {
        const std::uint64_t first = (undoes ? blocks - 1 - i : i) * block;
        exchange_block(solver, pivots, {first, std::min(first + block, rows_of(pivots))}, x, {0, 0}, undoes);
    }
}

void factor_cholesky(const Solver& solver, const AnyExpr& a, const AnyView& lower) {
    if (are_small(solver, a))
        return small_cholesky(solver, view_of(with_one_leading_axis(a), solver.name()), lower);
    // Each block takes all earlier ones at once, so that products skip the upper triangle.
    const Cholesky work{solver, solver.workspace(a)};
    const std::uint64_t block = solver[solver_tuning::cholesky_block];
    for (std::uint64_t first = 0; first < rows_of(a); first += block) {
        const std::uint64_t end = std::min(first + block, rows_of(a));
        work.update({0, first}, end);
        work.factor({first, end});
    }
    lower.assign(tril(work.a));
}

}  // namespace clave::detail
