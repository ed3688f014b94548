#include <clave/linalg.hpp>

#include "core/embedded.hpp"
#include "evaluate/evaluate.hpp"
#include "ops/checks.hpp"
#include "ops/linalg/coefficient.hpp"
#include "ops/linalg/matvec_plan.hpp"
#include "ops/linalg/tuning.hpp"
#include "ops/operands.hpp"
#include "types/types.hpp"

#include <utility>

namespace clave {
namespace detail {
namespace {

/// The stride of an axis that is counted from the last, which is 1.
std::int64_t stride_of(const AnyView& view, int from_last) {
    const int axis = view.shape().rank() - from_last;
    return axis < 0 || view.shape()[axis] <= 1 ? 0 : Access::layout(view).strides[axis];
}

/// Where the sums go, and how they are scaled on the way.
struct Output {
    AnyView view;
    MatvecStrides strides;
    Coefficient alpha;
    Coefficient beta;
};

/// Without an `x`, the rows are summed as they are.
void launch_product(std::string_view operation, const MatvecPlan& plan, const MatvecProblem& problem,
                    const AnyView& a, const AnyView* x, const Output& y) {
    const auto real = opencl_name(a.dtype().scalar());
    const std::string key = fmt::format("{} {} {}", plan.file, real, plan.definitions);
    const auto title = [&] {
        return x != nullptr ? std::string(operation) : step_title(operation, "combine");
    };
    const auto source = [&] {
        return fmt::format("#define REAL {}\n{}{}{}{}", real, plan.definitions, Coefficient::source,
                           embedded("ops/linalg/matvec.cl"), embedded(plan.file));
    };
    Launch launch(storage_of(a, operation).context().builtin(key, "matvec", source, 0, title));
    launch.describe([&] {
        return Work{title(), bytes_of(a) + (x != nullptr ? bytes_of(*x) : 0) + y.beta.bytes_as_beta(y.view)};
    });
    launch.arg(problem.batches).arg(problem.rows).arg(problem.columns);
    launch.arg(plan.segments).arg(plan.segment_length);
    add_array(launch, a, Use::read, operation).arg(problem.a.batch).arg(problem.a.row).arg(problem.a.column);
    x != nullptr ? add_array(launch, *x, Use::read, operation) : launch.arg(cl_mem{}).arg(std::int64_t{-1});
    launch.arg(problem.x.batch).arg(problem.x.column);
    add_array(launch, y.view, Use::write, operation).arg(y.strides.batch).arg(y.strides.row);
    y.alpha.add_to(launch);
    y.beta.add_to(launch);
    for (const std::uint64_t argument : plan.arguments) launch.arg(argument);
    launch.run(plan.groups, plan.group_size);
}

void run_passes(std::string_view operation, const MatvecProblem& problem, const AnyView& a, const AnyView* x,
                const Output& y) {
    Tuned& tuned = storage_of(a, operation)
                       .context()
                       .tuned(matvec_tuning::family, problem.batches * problem.rows * problem.columns);
    const TuningScope scope(tuned);
    const Tuning& tuning = tuned.tuning;
    const MatvecPlan plan =
        x != nullptr ? plan_matvec(problem, tuning) : plan_matvec_by_columns(problem, tuning);
    if (plan.segments == 1) return launch_product(operation, plan, problem, a, x, y);

    const AnyView sums =
        AnyArray::uninitialized(a.device(), a.dtype(), {problem.batches, plan.segments, problem.rows});
    const MatvecStrides strides{0, stride_of(sums, 3), stride_of(sums, 1), stride_of(sums, 2)};
    launch_product(operation, plan, problem, a, x,
                   {sums, strides, {operation, "alpha", 1, sums}, {operation, "beta", 0, sums}});
    run_passes(operation, {problem.item_size, problem.batches, problem.rows, plan.segments, strides, {}},
               sums, nullptr, y);
}

/// The output overlaps neither input.
void multiply(std::string_view operation, const AnyView& a, const AnyView& x, Output y) {
    const std::uint64_t rows = a.shape()[a.shape().rank() - 2];
    MatvecProblem problem{a.dtype().size(),
                          y.view.size() / rows,
                          rows,
                          x.shape()[x.shape().rank() - 1],
                          {Access::layout(a).offset, stride_of(a, 3), stride_of(a, 2), stride_of(a, 1)},
                          {Access::layout(x).offset, stride_of(x, 2), 0, stride_of(x, 1)}};
    y.strides = {0, stride_of(y.view, 2), stride_of(y.view, 1), 0};
    // Matrices that follow each other and share their vector are one tall matrix.
    const auto follow = [rows](const MatvecStrides& strides) {
        return strides.batch == strides.row * static_cast<std::int64_t>(rows);
    };
    if (problem.x.batch == 0 && follow(problem.a) && follow(y.strides)) {
        problem.rows *= std::exchange(problem.batches, 1);
    }
    run_passes(operation, problem, a, &x, y);
}

struct Result {
    DType dtype;
    Shape shape;
};

/// Checks the operands.
Result result_of(std::string_view operation, const AnyExpr& matrix, const AnyExpr& vector,
                 const AnyView* output = nullptr) {
    const Shape& a = node_of(matrix, operation)->shape();
    const Shape& x = node_of(vector, operation)->shape();
    if (a.rank() < 2 || a.rank() > 3 || x.rank() < 1 || x.rank() > 2 || a[a.rank() - 1] != x[x.rank() - 1]) {
        fail(
            "{}: cannot multiply shape {} by shape {}; it takes an (m, n) matrix and an (n,) vector, or a "
            "batch of either, (b, m, n) or (b, n)",
            operation, a, x);
    }
    const std::uint64_t matrices = a.rank() == 3 ? a[0] : 1;
    const std::uint64_t vectors = x.rank() == 2 ? x[0] : 1;
    if (matrices != vectors && matrices != 1 && vectors != 1) {
        fail("{}: cannot multiply shape {} by shape {}; there are {} matrices but {} vectors", operation, a,
             x, matrices, vectors);
    }
    require_same_device(operation, matrix.device(), vector.device());
    const DType dtype = product_type(operation, matrix, vector, output);
    const std::uint64_t rows = a[a.rank() - 2];
    if (a.rank() == 2 && x.rank() == 1) return {dtype, rows};
    return {dtype, {matrices == 1 ? vectors : matrices, rows}};
}

void scaled_product(std::string_view operation, const AnyExpr& alpha, const AnyExpr& matrix,
                    const AnyExpr& vector, const AnyExpr& beta, const AnyView& y) {
    const Result result = result_of(operation, matrix, vector, &y);
    Storage& storage = begin_write(y, operation);
    if (y.shape() != result.shape) {
        fail("{}: shape {} times shape {} gives shape {}, but the output has shape {}", operation,
             matrix.shape(), vector.shape(), result.shape, y.shape());
    }
    require_same_device(operation, matrix.device(), storage.device());
    if (y.dtype() != result.dtype) {
        fail("{}: the result is {}, but the output is {}", operation, result.dtype, y.dtype());
    }
    Output output{y, {}, {operation, "alpha", alpha, y}, {operation, "beta", beta, y}};
    const AnyView a = view_of(matrix.cast(result.dtype), operation);
    AnyView x = view_of(vector.cast(result.dtype), operation);
    if (y.size() == 0) return;
    storage.require_unmapped(operation);

    // A vector with gaps slows every row down, so it is packed where the copy is small beside the matrix.
    const bool packs = !x.is_contiguous() && x.size() <= a.size() / 128;
    if (packs || may_overlap(x, y)) x = x.clone();
    if (may_overlap(a, y)) {
        output.view = y.clone();
        multiply(operation, a, x, output);
        y.assign(output.view);
    } else {
        multiply(operation, a, x, std::move(output));
        mark_written(y);
    }
}

}  // namespace
}  // namespace detail

AnyArray matvec(const AnyExpr& matrix, const AnyExpr& vector) {
    const auto [dtype, shape] = detail::result_of("matvec", matrix, vector);
    AnyArray result = AnyArray::uninitialized(matrix.device(), dtype, shape);
    matvec(matrix, vector, out(result));
    return result;
}

void matvec(const AnyExpr& matrix, const AnyExpr& vector, const Out<AnyView>& result) {
    detail::scaled_product("matvec", 1, matrix, vector, 0, result.target);
}

void gemv(const AnyExpr& alpha, const AnyExpr& a, const AnyExpr& x, const AnyExpr& beta, const AnyView& y) {
    detail::scaled_product("gemv", alpha, a, x, beta, y);
}

}  // namespace clave
