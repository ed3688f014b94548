#include "ops/solvers/small.hpp"

#include "core/math.hpp"
#include "ops/solvers/singular.hpp"

#include <fmt/format.h>

namespace clave::detail {
namespace {

std::uint64_t tasks_each(const Solver& solver) { return solver.gpu_shape() ? 1 : 256; }

/// Whether a GPU can read each matrix as whole vectors, which takes a quarter of the requests.
bool lie_in_vectors(const Solver& solver, const AnyView& a) {
    const Layout& layout = Access::layout(a);
    const int rank = layout.shape.rank();
    auto bits = static_cast<std::int64_t>(rows_of(a) * columns_of(a)) | layout.offset;
    for (int axis = 0; axis < rank - 2; ++axis) bits |= layout.strides[axis];
    return layout.strides[rank - 1] == 1 && std::cmp_equal(layout.strides[rank - 2], columns_of(a)) &&
           static_cast<std::uint64_t>(bits) % solver.width() == 0;
}

KernelPtr small_kernel(const Solver& solver, const char* name, const AnyView& a, std::string defines) {
    defines += fmt::format("#define RUN {}\n", tasks_each(solver));
    if (solver.gpu_shape()) {
        defines += fmt::format("#define ROWS {}\n#define COLUMNS {}\n#define READS_VECTORS {:d}\n",
                               rows_of(a), columns_of(a), lie_in_vectors(solver, a));
    }
    return solver.kernel(name, solver.group_for(0), {"ops/solvers/reflector.cl", "ops/solvers/small.cl"},
                         defines);
}

/// Passes SIZES, and any further ints.
void run_small(const Solver& solver, Launch& launch, const AnyView& a, std::uint64_t tasks,
               std::initializer_list<std::uint64_t> ints = {}) {
    launch.arg(tasks)
        .arg(static_cast<std::int32_t>(rows_of(a)))
        .arg(static_cast<std::int32_t>(columns_of(a)));
    const std::uint64_t group = solver.group_for(0);
    solver.run(launch, ints, divide_up(tasks, group * tasks_each(solver)), group, "small", a);
}

}  // namespace

bool are_small(const Solver& solver, const AnyExpr& matrices) {
    const std::uint64_t rows = rows_of(matrices);
    const std::uint64_t columns = columns_of(matrices);
    // A GPU's work-item has about 1 KiB of registers.
    return std::max(rows, columns) <= solver[solver_tuning::small_side] &&
           (!solver.gpu_shape() || rows * columns * solver.dtype().size() <= 512);
}

void small_lu(const Solver& solver, const AnyView& a, const AnyView& factors, const AnyView& pivots) {
    Launch launch(small_kernel(solver, "small_lu", a, "#define SMALL_LU\n"));
    solver.add(launch, a, Use::read);
    solver.add(launch, factors, Use::write);
    solver.add(launch, pivots, Use::write);
    run_small(solver, launch, a, a.shape()[0]);
}

void small_cholesky(const Solver& solver, const AnyView& a, const AnyView& lower) {
    Launch launch(small_kernel(solver, "small_cholesky", a, "#define SMALL_CHOLESKY\n"));
    solver.add(launch, a, Use::read);
    solver.add(launch, lower, Use::write);
    run_small(solver, launch, a, a.shape()[0]);
}

void small_qr(const Solver& solver, const AnyView& a, const AnyView& q, const AnyView& r) {
    Launch launch(small_kernel(solver, "small_qr", a, ""));
    solver.add(launch, a, Use::read);
    solver.add(launch, q.size() != 0 ? q : r, Use::write);  // never a null buffer
    solver.add(launch, r, Use::write);
    run_small(solver, launch, a, a.shape()[0], {columns_of(q), rows_of(r)});
}

AnyView small_solve(const Solver& solver, const AnyView& a, const AnyView& b, const AnyView& x,
                    std::optional<Diagonal> diagonal) {
    const Batch batch = batch_over({a, b, x});
    const AnyView verdicts = solver.array({batch.count(), 1, 1}, ScalarType::uint8);
    Launch launch(
        small_kernel(solver, "small_solve", a,
                     fmt::format("#define SMALL_SOLVE\n#define DIAGONAL {}\n#define DOUBTFUL_PART {:a}f\n{}",
                                 diagonal ? static_cast<int>(*diagonal) : -1, doubtful_part(solver),
                                 batch.definitions())));
    solver.add(launch, batch, {a, b, x});
    solver.add(launch, verdicts, Use::write);
    run_small(solver, launch, a, batch.count() * divide_up(columns_of(x), 8), {columns_of(x)});
    return verdicts.reshape(batch_of(x.shape()));
}

}  // namespace clave::detail
