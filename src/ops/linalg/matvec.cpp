#include "core/embedded.hpp"
#include "evaluate/evaluate.hpp"
#include "ops/checks.hpp"
#include "ops/linalg/epilogue.hpp"
#include "ops/linalg/matvec_plan.hpp"
#include "ops/linalg/products.hpp"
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
    Scaling scaling;
};

/// That of adding up dense sums of shape (batches, segments, rows).
MatvecProblem problem_of_segments(const AnyView& sums) {
    const Shape& shape = sums.shape();
    return {sums.dtype().size(),
            shape[0],
            shape[2],
            shape[1],
            {0, stride_of(sums, 3), stride_of(sums, 1), stride_of(sums, 2)},
            {}};
}

/// Without an `x`, the rows are summed as they are.
void launch_product(std::string_view operation, const MatvecPlan& plan, const MatvecProblem& problem,
                    const AnyView& a, const AnyView* x, const Output& y) {
    const auto real = opencl_name(a.dtype().scalar());
    const std::string key = fmt::format("{} {} {}", plan.file, real, plan.definitions);
    const auto title = [&] {
        return x != nullptr ? std::string(operation) : step_title(operation, "combine");
    };
    const auto source = [&] {
        return fmt::format("#define REAL {}\n{}{}{}", real, plan.definitions,
                           embedded("ops/linalg/matvec.cl"), embedded(plan.file));
    };
    const Ending ending(operation, a, y.scaling, Ending::Places::flat);
    Launch launch(ending.kernel(key, "matvec", source, title));
    launch.describe([&] {
        return ending.work({title(), bytes_of(a) + (x != nullptr ? bytes_of(*x) : 0)}, y.view);
    });
    launch.arg(problem.batches).arg(problem.rows).arg(problem.columns);
    launch.arg(plan.segments).arg(plan.segment_length);
    add_array(launch, a, Use::read, operation).arg(problem.a.batch).arg(problem.a.row).arg(problem.a.column);
    x != nullptr ? add_array(launch, *x, Use::read, operation) : launch.arg(cl_mem{}).arg(std::int64_t{-1});
    launch.arg(problem.x.batch).arg(problem.x.column);
    ending.add_output(launch, y.view).arg(y.strides.batch).arg(y.strides.row);
    ending.add_to(launch);
    for (const std::uint64_t argument : plan.arguments) launch.arg(argument);
    launch.run(plan.groups, plan.group_size);
}

void run_passes(std::string_view operation, MatvecProblem problem, const AnyView& a, const AnyView* x,
                const Output& y) {
    problem.has_epilogue = y.scaling.epilogue != nullptr;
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
    launch_product(operation, plan, problem, a, x,
                   {sums, problem_of_segments(sums).a, Scaling::none(a.dtype())});
    run_passes(operation, problem_of_segments(sums), sums, nullptr, y);
}

}  // namespace

Shape matvec_shape(std::string_view name, const Shape& a, const Shape& x) {
    if (a.rank() < 2 || a.rank() > 3 || x.rank() < 1 || x.rank() > 2 || a[a.rank() - 1] != x[x.rank() - 1]) {
        fail(
            "{}: cannot multiply shape {} by shape {}; it takes an (m, n) matrix and an (n,) vector, or a "
            "batch of either, (b, m, n) or (b, n)",
            name, a, x);
    }
    const std::uint64_t matrices = a.rank() == 3 ? a[0] : 1;
    const std::uint64_t vectors = x.rank() == 2 ? x[0] : 1;
    if (matrices != vectors && matrices != 1 && vectors != 1) {
        fail("{}: cannot multiply shape {} by shape {}; there are {} matrices but {} vectors", name, a, x,
             matrices, vectors);
    }
    const std::uint64_t rows = a[a.rank() - 2];
    return a.rank() == 2 && x.rank() == 1 ? Shape(rows) : Shape(matrices == 1 ? vectors : matrices, rows);
}

void launch_matvec(std::string_view name, const AnyView& a, AnyView x, const AnyView& y,
                   const Scaling& scaling) {
    // A vector with gaps slows every row down, so it is packed where the copy is small beside the matrix.
    if (!x.is_contiguous() && x.size() <= a.size() / 128) x = x.clone();
    const std::uint64_t rows = a.shape()[a.shape().rank() - 2];
    MatvecProblem problem{a.dtype().size(),
                          y.size() / rows,
                          rows,
                          x.shape()[x.shape().rank() - 1],
                          {Access::layout(a).offset, stride_of(a, 3), stride_of(a, 2), stride_of(a, 1)},
                          {Access::layout(x).offset, stride_of(x, 2), 0, stride_of(x, 1)}};
    const Output output{y, {0, stride_of(y, 2), stride_of(y, 1), 0}, scaling};
    // Matrices that follow each other and share their vector are one tall matrix.
    const auto follow = [rows](const MatvecStrides& strides) {
        return strides.batch == strides.row * static_cast<std::int64_t>(rows);
    };
    if (problem.x.batch == 0 && follow(problem.a) && follow(output.strides)) {
        problem.rows *= std::exchange(problem.batches, 1);
    }
    run_passes(name, problem, a, &x, output);
}

void add_segments(std::string_view name, const AnyView& parts, const AnyView& y, const Scaling& scaling) {
    run_passes(name, problem_of_segments(parts), parts, nullptr,
               {y, {0, stride_of(y, 2), stride_of(y, 1), 0}, scaling});
}

Invocation matvec_call(std::string_view name, const AnyExpr& matrix, const AnyExpr& vector,
                       const ProductTarget* target) {
    const Shape& a = node_of(matrix, name)->shape();
    const Shape& x = node_of(vector, name)->shape();
    const Shape shape = matvec_shape(name, a, x);
    const DType dtype = product_type(name, matrix, vector, target != nullptr ? &target->view : nullptr);
    const auto run = [name](auto factors, const AnyView& y, const Scaling& scaling) {
        launch_matvec(name, view_of(factors[0], name), view_of(factors[1], name), y, scaling);
    };
    std::vector<Split> splits{{{0, Split::whole}, 0}, {{1, 0}, Split::summed}};
    if (shape.rank() == 2) splits = {{{batch_axis(a, 3, shape), batch_axis(x, 2, shape)}, 0}};
    return Multiplication{name, a, {dtype, shape}, run, std::move(splits), true}.of({matrix, vector}, target);
}

AnyExpr lazy_matvec(const AnyExpr& matrix, const AnyExpr& vector) {
    return matvec_call("matvec", matrix, vector).lazy();
}

namespace {

void matvec_into(std::string_view name, AnyExpr a, AnyExpr x, const ProductTarget& target) {
    Invocation call = matvec_call(name, take(std::move(a)), take(std::move(x)), &target);
    std::move(call).run_into(target.view);
}

}  // namespace
}  // namespace detail

AnyArray matvec(const AnyExpr& matrix, const AnyExpr& vector) {
    return detail::matvec_call("matvec", matrix, vector).run();
}

void matvec(AnyExpr matrix, AnyExpr vector, const Out<AnyView>& result) {
    detail::matvec_into("matvec", std::move(matrix), std::move(vector), {result.target});
}

void gemv(const AnyExpr& alpha, AnyExpr a, AnyExpr x, const AnyExpr& beta, const AnyView& y) {
    detail::matvec_into("gemv", std::move(a), std::move(x), {y, alpha, beta});
}

}  // namespace clave
