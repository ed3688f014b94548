// Substitution halves its triangle until one launch takes it, so that products do nearly all the work.

#include "ops/solvers/triangular.hpp"

#include "core/math.hpp"

#include <fmt/format.h>

#include <bit>

namespace clave::detail {
namespace {

void substitute_leaf(const Solver& solver, const Triangles& triangles, Interval rows, const AnyView& x) {
    std::array<AnyView, 3> operands{block_of(triangles.items, rows, rows),
                                    block_of(triangles.diagonal, rows, {}), block_of(x, rows, {})};
    if (triangles.triangle == Triangle::upper)
        operands = {reversed(operands[0], true), reversed(operands[1], false), reversed(operands[2], false)};
    const Batch batch = batch_over(operands);
    const bool on_gpu = solver.gpu_shape();
    const std::uint64_t group = solver.group_for(0);
    const std::uint64_t run = on_gpu ? group : 128;
    // A GPU's kernel works on its whole leaf, whatever the triangle's size.
    const std::uint64_t leaf = std::min(
        solver.leaf(), on_gpu ? std::bit_ceil(std::max<std::uint64_t>(rows.size(), 16)) : UINT64_MAX);
    Launch launch(solver.kernel(
        "substitute", group, {on_gpu ? "ops/solvers/substitute_gpu.cl" : "ops/solvers/substitute_cpu.cl"},
        fmt::format("#define LEAF {}\n#define RUN {}\n{}", leaf, run, batch.definitions())));
    solver.add(launch, batch, operands);
    solver.run(launch, {rows.size(), columns_of(x), static_cast<std::uint64_t>(triangles.kind)},
               batch.count() * divide_up(columns_of(x), run), group, "substitute", operands[2]);
}

// NOLINTNEXTLINE(misc-no-recursion): each call halves the rows
void substitute_rows(const Solver& solver, const Triangles& triangles, Interval rows, const AnyView& x) {
    if (rows.size() <= solver.leaf()) return substitute_leaf(solver, triangles, rows, x);
    const std::uint64_t middle = middle_of(rows, solver.leaf());
    Interval earlier{rows.first, middle};
    Interval later{middle, rows.end};
    if (triangles.triangle == Triangle::upper) std::swap(earlier, later);
    substitute_rows(solver, triangles, earlier, x);
    solver.subtract_product(block_of(triangles.items, later, earlier), block_of(x, earlier, {}),
                            block_of(x, later, {}));
    substitute_rows(solver, triangles, later, x);
}

}  // namespace

void substitute(const Solver& solver, const Triangles& triangles, const AnyView& x) {
    if (x.size() != 0) substitute_rows(solver, triangles, {0, rows_of(x)}, x);
}

std::uint64_t middle_of(Interval interval, std::uint64_t step) {
    return interval.first + round_up(interval.size() / 2, step);
}

}  // namespace clave::detail
