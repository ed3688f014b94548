#include "core/embedded.hpp"
#include "core/math.hpp"
#include "evaluate/evaluate.hpp"
#include "ops/checks.hpp"
#include "ops/linalg/coefficient.hpp"
#include "ops/operands.hpp"
#include "ops/sparse/csr.hpp"
#include "ops/sparse/tuning.hpp"
#include "types/types.hpp"

#include <algorithm>

namespace clave {
namespace detail {
namespace {

/// Checks the operands, and gives the type of the product.
DType sparse_product_type(std::string_view operation, const Csr& a, const AnyExpr& x, const AnyView* output) {
    if (const Shape& shape = node_of(x, operation)->shape(); shape != Shape(a.shape[1])) {
        fail("{}: cannot multiply shape {} by shape {}; it takes an (m, n) matrix and an (n,) vector",
             operation, a.shape, shape);
    }
    require_same_device(operation, a.values.device(), x.device());
    return product_type(operation, a.values, x, output);
}

KernelPtr product_kernel(Context& context, const Csr& a, DType dtype, const char* name, std::uint64_t group,
                         std::initializer_list<std::string_view> files) {
    const std::string key = fmt::format("sparse {} {} {} {} {}", name, dtype.size(), a.values.dtype().size(),
                                        a.offsets.dtype().size(), a.columns.dtype().size());
    const auto source = [&] {
        std::string text = fmt::format(
            "#define REAL {}\n#define VALUE {}\n#define GROUP {}\n#define ITEMS {}\n"
            "{}{}{}{}",
            opencl_name(dtype.scalar()), opencl_name(a.values.dtype().scalar()), group, a.items,
            a.definitions(), Coefficient::source, embedded("runtime/cooperation.cl"),
            embedded("ops/sparse/product.cl"));

        for (const std::string_view file : files) text += embedded(file);
        return text;
    };
    return context.builtin(key, name, source, 0, [] { return "sparse product"; });
}

KernelPtr tile_kernel(Context& context, const Csr& a, DType dtype) {
    const Tuning& tuning = context.tuning();
    if (!tuning.gpu_shape)
        return product_kernel(context, a, dtype, "multiply_tiles", 1, {"ops/sparse/product_cpu.cl"});
    return product_kernel(context, a, dtype, "multiply_tiles", tuning[sparse_tuning::group_size],
                          {"ops/sparse/row_sum.cl", "ops/group.cl", "ops/sparse/product_gpu.cl"});
}

void multiply(std::string_view operation, const AnyExpr& alpha, const Csr& a, const AnyExpr& vector,
              const AnyExpr& beta, const AnyView& y) {
    const DType dtype = sparse_product_type(operation, a, vector, &y);
    const Device device = a.values.device();
    require_target(operation, y, device, dtype);
    if (y.shape() != Shape(a.shape[0])) {
        fail("{}: a matrix of shape {} gives shape {}, but the output has shape {}", operation, a.shape,
             Shape(a.shape[0]), y.shape());
    }
    const Coefficient of_product(operation, "alpha", alpha, y);
    const Coefficient of_y(operation, "beta", beta, y);
    if (y.size() == 0) return;
    AnyView x = view_of(vector.cast(dtype), operation);
    if (!x.is_contiguous() || may_overlap(x, y)) x = x.clone();
    // Idle work-items read the first item, which must therefore exist.
    if (x.size() == 0) x = AnyArray(AnyExpr::zeros(device, dtype, 1));

    Context& context = context_of(device, operation);
    const TuningScope scope(*a.tuned);
    const std::uint64_t tiles = a.tiles();
    const AnyView parts = AnyArray::uninitialized(device, dtype, 2 * tiles);
    const auto buffer = [operation](const AnyView& view, Use use = Use::read) {
        return storage_of(view, operation).buffer(operation, use);
    };
    const auto add_common = [&](Launch& launch) {
        launch.arg(a.shape[0] + a.nonzeros).arg(tiles).arg(buffer(a.tile_rows)).arg(buffer(a.offsets));
        launch.arg(buffer(parts, Use::write));
        of_product.add_to(launch);
        of_y.add_to(launch);
        add_array(launch, y, Use::write, operation).arg(Access::layout(y).strides[0]);
    };
    const std::uint64_t group = context.tuning()[sparse_tuning::group_size];
    const StepwiseWrite stepwise;
    {
        Launch launch(tile_kernel(context, a, dtype));
        add_common(launch);
        launch.describe([&] {
            const std::uint64_t matrix =
                bytes_of(a.offsets) + a.nonzeros * (a.columns.dtype().size() + a.values.dtype().size());
            return Work{fmt::format("sparse {}", operation), matrix + bytes_of(x) + of_y.bytes_as_beta(y)};
        });
        launch.arg(buffer(a.columns)).arg(buffer(a.values));
        add_array(launch, x, Use::read, operation).run(tiles, group);
    }
    if (tiles > 1) {
        // Its local memory grows with the square of this.
        const std::uint64_t joiners = std::min<std::uint64_t>(group, 128);
        Launch launch(product_kernel(context, a, dtype, "join_rows", joiners, {"ops/sparse/join_rows.cl"}));
        add_common(launch);
        launch.describe([&] { return Work{fmt::format("sparse {}: join rows", operation)}; });
        launch.run(divide_up(tiles, joiners), joiners);
    }
    mark_written(y);
}

}  // namespace
}  // namespace detail

AnyArray matvec(const AnySparseMatrix& matrix, const AnyExpr& vector) {
    const detail::Csr& a = detail::csr_of(matrix, "matvec");
    const DType dtype = detail::sparse_product_type("matvec", a, vector, nullptr);
    AnyArray result = AnyArray::uninitialized(matrix.device(), dtype, a.shape[0]);
    const detail::PrivateWrite private_write;
    matvec(matrix, vector, out(result));
    return result;
}

void matvec(const AnySparseMatrix& matrix, const AnyExpr& vector, const Out<AnyView>& result) {
    detail::multiply("matvec", 1, detail::csr_of(matrix, "matvec"), vector, 0, result.target);
}

void gemv(const AnyExpr& alpha, const AnySparseMatrix& a, const AnyExpr& x, const AnyExpr& beta,
          const AnyView& y) {
    detail::multiply("gemv", alpha, detail::csr_of(a, "gemv"), x, beta, y);
}

}  // namespace clave
