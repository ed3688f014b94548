#include "core/embedded.hpp"
#include "core/math.hpp"
#include "evaluate/evaluate.hpp"
#include "ops/checks.hpp"
#include "ops/collectives.hpp"
#include "ops/linalg/arithmetic.hpp"
#include "ops/linalg/products.hpp"
#include "ops/operands.hpp"
#include "ops/sparse/csr.hpp"
#include "ops/sparse/tuning.hpp"
#include "types/types.hpp"

#include <algorithm>
#include <utility>

namespace clave {
namespace detail {
namespace {

/// The types of x and y.
using VectorTypes = std::pair<DType, DType>;

KernelPtr product_kernel(Context& context, const Csr& a, VectorTypes types, const char* name,
                         std::uint64_t group, std::initializer_list<std::string_view> files) {
    const DType value = a.values.dtype();
    const std::string key =
        fmt::format("sparse {} {} {} {} {} {} {}", name, item_type(types.first.scalar()).name,
                    item_type(types.second.scalar()).name, item_type(value.scalar()).name,
                    a.offsets.dtype().size(), a.columns.dtype().size(), a.step);
    const auto source = [&] {
        std::string text = fmt::format(
            "{}{}#define VALUE {}\n#define FOUR_VALUES {}\n#define WIDEN_VALUE {}\n#define "
            "HAS_COMPLEX_VALUES {:d}\n"
            "#define GROUP {}\n#define ITEMS {}\n{}{}{}",
            conversions_of(value), arithmetic_source(types.first, types.second), opencl_name(value.scalar()),
            opencl_name(value.scalar(), 4), widening_of(value), value.is_complex(), group, a.items,
            a.definitions(), embedded("runtime/cooperation.cl"), embedded("ops/sparse/product.cl"));
        for (const std::string_view file : files) text += embedded(file);
        return text;
    };
    return context.builtin(key, name, source, 0, [] { return "sparse product"; });
}

KernelPtr tile_kernel(Context& context, const Csr& a, VectorTypes types) {
    const Tuning& tuning = context.tuning();
    if (!tuning.gpu_shape)
        return product_kernel(context, a, types, "multiply_tiles", 1, {"ops/sparse/product_cpu.cl"});
    return product_kernel(context, a, types, "multiply_tiles", tuning[sparse_tuning::group_size],
                          {"ops/sparse/row_sum.cl", "ops/group.cl", "ops/sparse/product_gpu.cl"});
}

void multiply(std::string_view operation, const Csr& a, AnyView x, const AnyView& y, const Scaling& scaling) {
    const VectorTypes types{x.dtype(), y.dtype()};
    const DType sum = sum_type(y.dtype());
    const Device device = y.device();
    if (sum.size() > a.most_sum_bytes) {
        // Its tiles would overflow local memory, so a copy is cut into smaller ones.
        const Csr wide(a.shape, a.offsets, a.plain_columns(), a.values.slice(0, a.nonzeros), sum.size());
        return multiply(operation, wide, std::move(x), y, scaling);
    }
    if (!x.is_contiguous()) x = x.clone();
    // Idle work-items read the first item, which must therefore exist.
    if (x.size() == 0) x = AnyArray(AnyExpr::zeros(device, x.dtype(), 1));

    Context& context = context_of(device, operation);
    const TuningScope scope(*a.tuned);
    const std::uint64_t tiles = a.tiles();
    const AnyView parts = AnyArray::uninitialized(device, sum, 2 * tiles);
    const auto buffer = [operation](const AnyView& view, Use use = Use::read) {
        return storage_of(view, operation).buffer(operation, use);
    };
    const auto add_common = [&](Launch& launch) {
        launch.arg(a.shape[0] + a.nonzeros).arg(tiles).arg(buffer(a.tile_rows)).arg(buffer(a.offsets));
        launch.arg(buffer(parts, Use::write));
        scaling.alpha.add_to(launch);
        scaling.beta.add_to(launch);
        add_array(launch, y, Use::write, operation).arg(Access::layout(y).strides[0]);
    };
    const std::uint64_t group = context.tuning()[sparse_tuning::group_size];
    const StepwiseWrite stepwise;
    {
        Launch launch(tile_kernel(context, a, types));
        add_common(launch);
        launch.describe([&] {
            const std::uint64_t matrix =
                bytes_of(a.offsets) + a.nonzeros * (a.columns.dtype().size() + a.values.dtype().size());
            return Work{fmt::format("sparse {}", operation),
                        matrix + bytes_of(x) + scaling.bytes_moved(bytes_of(y))};
        });
        launch.arg(buffer(a.columns)).arg(buffer(a.values));
        add_array(launch, x, Use::read, operation).run(tiles, group);
    }
    if (tiles > 1) {
        // Its local memory grows with the square of this.
        const std::uint64_t joiners = std::min<std::uint64_t>(group, 128);
        Launch launch(product_kernel(context, a, types, "join_rows", joiners, {"ops/sparse/join_rows.cl"}));
        add_common(launch);
        launch.describe([&] { return Work{fmt::format("sparse {}: join rows", operation)}; });
        launch.run(divide_up(tiles, joiners), joiners);
    }
}

void sparse_into(std::string_view name, const AnySparseMatrix& a, AnyExpr x, const ProductTarget& target) {
    Invocation call = sparse_call(name, a, take(std::move(x)), &target);
    std::move(call).run_into(target.view);
}

}  // namespace

Invocation sparse_call(std::string_view name, const AnySparseMatrix& matrix, const AnyExpr& vector,
                       const ProductTarget* target) {
    const Csr& a = csr_of(matrix, name);
    if (const Shape& shape = node_of(vector, name)->shape(); shape != Shape(a.shape[1])) {
        fail("{}: cannot multiply shape {} by shape {}; it takes an (m, n) matrix and an (n,) vector", name,
             a.shape, shape);
    }
    const DType dtype = product_type(name, a.values, vector, target != nullptr ? &target->view : nullptr);
    const auto run = [name, matrix](auto factors, const AnyView& y, const Scaling& scaling) {
        multiply(name, csr_of(matrix, name), view_of(factors[0], name), y, scaling);
    };
    Invocation product =
        Multiplication{name, {a.shape, vector.shape()}, {dtype, a.shape[0]}, run}.of({vector}, target);
    if (target == nullptr) product.call.collective = SparseProductCall{matrix};
    return product;
}

}  // namespace detail

AnyArray matvec(const AnySparseMatrix& matrix, const AnyExpr& vector) {
    return detail::sparse_call("matvec", matrix, vector).run();
}

void matvec(const AnySparseMatrix& matrix, AnyExpr vector, const Out<AnyView>& result) {
    detail::sparse_into("matvec", matrix, std::move(vector), {result.target});
}

void gemv(const AnyExpr& alpha, const AnySparseMatrix& a, AnyExpr x, const AnyExpr& beta, const AnyView& y) {
    detail::sparse_into("gemv", a, std::move(x), {y, alpha, beta});
}

}  // namespace clave
