#include "ops/solvers/small.hpp"

#include "core/math.hpp"
#include "ops/solvers/singular.hpp"

#include <fmt/format.h>

namespace clave::detail {
namespace {

class SmallLaunch {
public:
    SmallLaunch(const Solver& solver, const char* name, std::string_view defines, const AnyView& a)
        : solver_(solver),
          a_(a),
          group_(solver.group_for(0)),
          run_(solver.gpu_shape() ? 1 : 256),
          launch(solver.kernel(name, group_, {"ops/solvers/reflector.cl", "ops/solvers/small.cl"},
                               fmt::format("#define RUN {}\n{}{}", run_, sizes(), defines))) {}

    /// Passes SIZES, and any further ints.
    void run(std::uint64_t tasks, std::initializer_list<std::uint64_t> ints = {}) {
        launch.arg(tasks).arg(static_cast<std::int32_t>(rows_of(a_)));
        launch.arg(static_cast<std::int32_t>(columns_of(a_)));
        solver_.run(launch, ints, divide_up(tasks, group_ * run_), group_, "small", a_);
    }

private:
    std::string sizes() const {
        if (!solver_.gpu_shape()) return {};
        return fmt::format("#define ROWS {}\n#define COLUMNS {}\n", rows_of(a_), columns_of(a_));
    }

    const Solver& solver_;
    const AnyView& a_;
    std::uint64_t group_;
    std::uint64_t run_;

public:
    Launch launch;
};

}  // namespace

bool are_small(const Solver& solver, const AnyExpr& matrices) {
    const std::uint64_t rows = rows_of(matrices);
    const std::uint64_t columns = columns_of(matrices);
    // A GPU's work-item has about 1 KiB of registers.
    return std::max(rows, columns) <= solver[solver_tuning::small_side] &&
           (!solver.gpu_shape() || rows * columns * solver.dtype().size() <= 512);
}

void small_lu(const Solver& solver, const AnyView& a, const AnyView& factors, const AnyView& pivots) {
    SmallLaunch small(solver, "small_lu", "#define SMALL_LU\n", a);
    solver.add(small.launch, a, Use::read);
    solver.add(small.launch, factors, Use::write);
    solver.add(small.launch, pivots, Use::write);
    small.run(a.shape()[0]);
}

void small_cholesky(const Solver& solver, const AnyView& a, const AnyView& lower) {
    SmallLaunch small(solver, "small_cholesky", "#define SMALL_CHOLESKY\n", a);
    solver.add(small.launch, a, Use::read);
    solver.add(small.launch, lower, Use::write);
    small.run(a.shape()[0]);
}

void small_qr(const Solver& solver, const AnyView& a, const AnyView& q, const AnyView& r) {
    SmallLaunch small(solver, "small_qr", "", a);
    solver.add(small.launch, a, Use::read);
    solver.add(small.launch, q.size() != 0 ? q : r, Use::write);  // never a null buffer
    solver.add(small.launch, r, Use::write);
    small.run(a.shape()[0], {columns_of(q), rows_of(r)});
}

AnyView small_solve(const Solver& solver, const AnyView& a, const AnyView& b, const AnyView& x,
                    std::optional<Diagonal> diagonal) {
    const Batch batch = batch_over({a, b, x});
    const AnyView verdicts = solver.array({batch.count(), 1, 1}, ScalarType::uint8);
    SmallLaunch small(solver, "small_solve",
                      fmt::format("#define SMALL_SOLVE\n#define DOUBTFUL_PART {:a}f\n{}",
                                  doubtful_part(solver), batch.definitions()),
                      a);
    solver.add(small.launch, batch, {a, b, x});
    solver.add(small.launch, verdicts, Use::write);
    small.run(batch.count() * divide_up(columns_of(x), 8),
              {columns_of(x), diagonal ? static_cast<std::uint64_t>(*diagonal) : UINT64_MAX});
    return verdicts.reshape(batch_of(x.shape()));
}

}  // namespace clave::detail
