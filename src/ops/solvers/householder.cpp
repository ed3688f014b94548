#include "ops/solvers/householder.hpp"

#include <clave/reindex.hpp>

#include "core/math.hpp"
#include "ops/solvers/triangular.hpp"

namespace clave::detail {
namespace {

/// Some reflectors together are I - V T V^H, and the inverse of T is the upper triangle of V^H V with 1 / tau
/// on its diagonal. So three products and a substitution apply them, and T is never formed.
void apply_block(const Solver& solver, const Reflectors& all, Interval some, const AnyView& c,
                 bool is_adjoint) {
    const AnyView rest = block_of(c, {some.first}, {});
    if (rest.size() == 0) return;
    const Shape batch = batch_of(c.shape());
    const AnyView v = with_batch(block_of(all.v, {some.first}, some), batch);
    const AnyView taus = with_batch(block_of(all.taus, some, {}), batch);
    const AnyView adjoint = transposes_of(solver.conjugated(v));
    const AnyView gram = solver.array(followed_by(batch, {some.size(), some.size()}));
    const AnyView weights = solver.array(followed_by(batch, {some.size(), columns_of(c)}));
    // Equal items all round one way in a long sum, and an error here costs Q its orthogonality.
    solver.multiply(adjoint, v, gram, some.size() > 32 ? std::min<std::uint64_t>(rows_of(v) / 64, 8) : 1);
    solver.multiply(adjoint, rest, weights);
    substitute(solver,
               is_adjoint ? Triangles(gram, Triangle::lower, solver.conjugated(taus))
                          : Triangles(gram, Triangle::upper, taus),
               weights);
    solver.subtract_product(v, weights, rest);
}

}  // namespace

void Reflectors::apply(const Solver& solver, const AnyView& c, bool is_triangular) const {
    const std::uint64_t block = solver[solver_tuning::qr_block];
    for (std::uint64_t end = columns_of(v); end != 0;) {
        const std::uint64_t first = (end - 1) / block * block;
        apply_block(solver, *this, {first, end}, block_of(c, {}, {is_triangular ? first : 0}), false);
        end = first;
    }
}

void Reflectors::apply_adjoint(const Solver& solver, const AnyView& c, Interval some) const {
    const std::uint64_t block = solver[solver_tuning::qr_block];
    for (std::uint64_t first = some.first; first < some.end; first += block)
        apply_block(solver, *this, {first, std::min(first + block, some.end)}, c, true);
}

// NOLINTBEGIN(misc-no-recursion): each level of chunks has about a quarter of the rows

// One group would be too few for a tall panel. So chunks of rows are factored as a batch, and then their
// triangles together. The first n rows are in no chunk, which keeps the signs that one pass would give.
QrFactors::QrFactors(const Solver& solver, const AnyExpr& a, bool needs_all_of_q) : solver_(solver) {
    const std::uint64_t n = columns_of(a);
    const std::uint64_t rows = std::max(solver[solver_tuning::chunk_rows], round_up(4 * n, 16));
    if (needs_all_of_q || rows_of(a) < n + 2 * rows || a.shape().rank() == Shape::max_rank) {
        factor(a);
        return;
    }
    chunks_ = (rows_of(a) - n) / rows;
    head_ = rows_of(a) - chunks_ * rows;
    lower_ = std::make_unique<QrFactors>(solver, chunks_of(a, rows));
    upper_ = std::make_unique<QrFactors>(solver, stacked(a, lower_->r()));
}

template <class Matrices>
Matrices QrFactors::chunks_of(const Matrices& matrices, std::uint64_t rows) const {
    const Shape shape = followed_by(batch_of(matrices.shape()), {chunks_, rows, columns_of(matrices)});
    Matrices tail = matrices.slice(head_, rows_of(matrices), 1, Axis{-2});
    if constexpr (std::is_same_v<Matrices, AnyView>) {
        const std::optional<Layout> layout = compose(dense_layout(shape), Access::layout(tail));
        return with_layout(std::move(tail), layout.value());
    } else {
        return tail.reshape(shape);
    }
}

AnyExpr QrFactors::stacked(const AnyExpr& matrices, const AnyView& of_chunks) const {
    const Shape shape =
        followed_by(batch_of(matrices.shape()), {chunks_ * rows_of(of_chunks), columns_of(matrices)});
    const std::array parts{matrices.slice(0, head_, 1, Axis{-2}), AnyExpr(of_chunks).reshape(shape)};
    return concat(parts, Axis{-2});
}

void QrFactors::expand(const AnyView& c, bool is_triangular) const {
    if (!upper_) return q_.apply(solver_, c, is_triangular);
    const std::uint64_t n = rows_of(r());
    const Shape shape = followed_by(batch_of(c.shape()), {head_ + chunks_ * n, columns_of(c)});
    const AnyView both = AnyArray(AnyExpr::zeros(c.device(), c.dtype(), shape));
    block_of(both, {0, n}, {}).assign(block_of(c, {0, n}, {}));
    upper_->expand(both, is_triangular);
    block_of(c, {0, head_}, {}).assign(block_of(both, {0, head_}, {}));
    const AnyView chunks = chunks_of(c, (rows_of(c) - head_) / chunks_);
    block_of(chunks, {0, n}, {}).assign(chunks_of(both, n));
    lower_->expand(chunks, is_triangular);
}

AnyView QrFactors::project(const AnyExpr& b) const {
    if (upper_)
        return upper_->project(stacked(b, lower_->project(chunks_of(b, (rows_of(b) - head_) / chunks_))));
    const AnyView c = solver_.array(b.shape());
    solver_.fill(c, b);
    q_.apply_adjoint(solver_, c, {0, columns_of(q_.v)});
    return block_of(c, {0, columns_of(q_.v)}, {});
}

// NOLINTEND(misc-no-recursion)

void QrFactors::factor(const AnyExpr& a) {
    const AnyView columns = solver_.workspace(a);
    const std::uint64_t count = columns.shape()[0];
    const std::uint64_t steps = std::min(rows_of(a), columns_of(a));
    q_ = {block_of(columns, {}, {0, steps}), solver_.array({count, steps, 1})};
    r_ = solver_.workspace(count, steps, columns_of(a));
    const std::uint64_t block = solver_[solver_tuning::qr_block];
    const std::uint64_t panel = solver_[solver_tuning::qr_panel];
    for (std::uint64_t first = 0; first < steps; first += block) {
        const std::uint64_t end = std::min(first + block, steps);
        for (std::uint64_t left = first; left < end; left += panel) {
            const Interval some{left, std::min(left + panel, end)};
            factor_panel(some);
            q_.apply_adjoint(solver_, block_of(columns, {}, {some.end, end}), some);
        }
        q_.apply_adjoint(solver_, block_of(columns, {}, {end}), {first, end});
    }
    if (steps < columns_of(a)) block_of(r_, {}, {steps}).assign(block_of(columns, {}, {steps}));
}

void QrFactors::factor_panel(Interval columns) const {
    const std::uint64_t group = solver_.group_for(rows_of(q_.v), solver_tuning::panel_group);
    Launch launch(solver_.kernel("reflect_panel", group,
                                 {"runtime/cooperation.cl", "ops/solvers/columns.cl",
                                  "ops/solvers/reflector.cl", "ops/solvers/reflect.cl"},
                                 "#define PANEL\n"));
    for (const AnyView* each : {&q_.v, &r_, &q_.taus}) solver_.add(launch, *each, Use::write);
    solver_.run(launch, {solver_.vectors_in(rows_of(q_.v)), columns.first, columns.end}, r_.shape()[0], group,
                "panel", block_of(q_.v, {}, columns));
}

}  // namespace clave::detail
