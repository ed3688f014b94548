// Each step makes one reflector, and then sweeps the matrix once; see reflect.cl. Products from the right
// would go along rows, so the unsymmetric reductions also keep the adjoint, and sweep that by columns.

#include "ops/solvers/reductions.hpp"

namespace clave::detail {
namespace {

/// The change A -= v y^H + x u^H that a matrix has yet to take. Each is one column.
struct Change {
    AnyView v, y, x, u;
};

/// A matrix or its adjoint, whose columns become reflectors.
class Side {
public:
    Side(const Solver& solver, const AnyExpr& a)
        : solver_(solver),
          a_(solver.workspace(a)),
          count_(a_.shape()[0]),
          n_(rows_of(a_)),
          spare_(solver.workspace(count_, n_, 5)) {}

    Reflectors reflectors() const { return {a_, taus()}; }
    /// These two are zeros before the first step.
    AnyView v_before(std::uint64_t step) const {
        return step == 0 ? column_of(spare_, 2) : column_of(a_, step - 1);
    }
    /// Two columns take turns, since a sweep reads one while it writes the next.
    AnyView y_before(std::uint64_t step) const { return column_of(spare_, step % 2); }

    /// Turns column j into a reflector with this head. Its items from `top` to there go to `kept`.
    void reflect(std::uint64_t j, const Change& change, std::uint64_t top, std::uint64_t head,
                 const AnyView& kept, bool is_hermitian = false) const {
        const std::uint64_t group = solver_.group_for(n_);
        Launch launch(kernel("reflect_column", group, ""));
        add(launch, change);
        solver_.add(launch, taus(), Use::write);
        solver_.add(launch, kept, Use::write);
        solver_.run(launch, {solver_.vectors_in(n_), top, j, head, is_hermitian ? 1U : 0U}, count_, group,
                    "reflect", column_of(a_, j));
    }

    /// Updates the rows from `top` and the columns from `first`, and gives y for reflector j of `owner`.
    void sweep(std::uint64_t j, const Change& change, std::uint64_t top, std::uint64_t first,
               const Side& owner) const {
        if (j + 1 == n_) return;
        const std::uint64_t group = solver_.group_for(n_, solver_tuning::column_group);
        Launch launch(kernel("sweep", group, "#define SWEEP\n"));
        add(launch, change);
        solver_.add(launch, owner.v_before(j + 1), Use::read);
        solver_.add(launch, block_of(owner.taus(), {j, j + 1}, {}), Use::read);
        solver_.add(launch, y_before(j + 1), Use::write);
        solver_.run(launch, {solver_.vectors_in(n_), top, first, n_ - first}, count_ * (n_ - first), group,
                    "sweep", block_of(a_, {top}, {first}));
    }

private:
    AnyView taus() const { return column_of(spare_, 3); }

    KernelPtr kernel(const char* name, std::uint64_t group, const std::string& defines) const {
        return solver_.kernel(name, group,
                              {"runtime/cooperation.cl", "ops/solvers/columns.cl", "ops/solvers/reflector.cl",
                               "ops/solvers/reflect.cl"},
                              defines);
    }

    /// Passes the matrices and PENDING.
    void add(Launch& launch, const Change& change) const {
        solver_.add(launch, a_, Use::write);
        for (const AnyView* each : {&change.v, &change.y, &change.x, &change.u})
            solver_.add(launch, *each, Use::read);
        solver_.add(launch, column_of(spare_, 4), Use::write);
    }

    const Solver& solver_;
    AnyView a_;
    std::uint64_t count_;
    std::uint64_t n_;
    AnyView spare_;  ///< two columns for y, and one each for zeros, the taus and the excess
};

/// Two rows of n, seen as a matrix of which they are the diagonal and what lies below it.
AnyView as_matrices(AnyView bands) {
    Layout& layout = Access::layout(bands);
    const auto n = static_cast<std::int64_t>(columns_of(bands));
    layout.strides[1] = n;
    layout.strides[2] = 1 - n;
    return bands;
}

AnyView real_bands(const AnyView& bands) {
    return bands.dtype().is_complex() ? AnyView(AnyArray(AnyExpr::call("real", {bands}))) : bands;
}

}  // namespace

ReducedForm reduce_to_tridiagonal(const Solver& solver, const AnyExpr& a) {
    const Side side(solver, a);
    const AnyView bands = solver.array({batch_of(a.shape()).size(), 2, rows_of(a)});
    for (std::uint64_t j = 0; j < rows_of(a); ++j) {
        const Change change{side.v_before(j), side.y_before(j), side.y_before(j), side.v_before(j)};
        side.reflect(j, change, j, j + 1, as_matrices(bands), true);
        side.sweep(j, change, j + 1, j + 1, side);
    }
    return {real_bands(bands), side.reflectors(), side.reflectors()};
}

ReducedForm reduce_to_bidiagonal(const Solver& solver, const AnyExpr& a) {
    const Side left(solver, a);
    const Side right(solver, adjoints_of(a));
    const AnyView bands = solver.array({batch_of(a.shape()).size(), 2, rows_of(a)});
    for (std::uint64_t j = 0; j < rows_of(a); ++j) {
        Change change{left.v_before(j), left.y_before(j), right.y_before(j), right.v_before(j)};
        left.reflect(j, change, j, j, as_matrices(bands));
        left.sweep(j, change, j, j + 1, left);
        change = {right.v_before(j), right.y_before(j), left.y_before(j + 1), left.v_before(j + 1)};
        right.reflect(j, change, j + 1, j + 1, as_matrices(bands));
        right.sweep(j, change, j + 1, j + 1, right);
    }
    return {real_bands(bands), left.reflectors(), right.reflectors()};
}

ReducedForm reduce_to_hessenberg(const Solver& solver, const AnyExpr& a) {
    const Side left(solver, a);
    const Side right(solver, adjoints_of(a));
    const AnyView form = solver.workspace(batch_of(a.shape()).size(), rows_of(a), rows_of(a));
    for (std::uint64_t j = 0; j < rows_of(a); ++j) {
        Change change{left.v_before(j), left.y_before(j), right.y_before(j), left.v_before(j)};
        left.reflect(j, change, 0, j + 1, form);
        left.sweep(j, change, 0, j + 1, left);
        change = {left.v_before(j), right.y_before(j), left.y_before(j + 1), left.v_before(j + 1)};
        right.sweep(j, change, j + 1, 0, left);
    }
    return {form, left.reflectors(), left.reflectors()};
}

}  // namespace clave::detail
