#include <clave/linalg.hpp>

#include "core/embedded.hpp"
#include "core/math.hpp"
#include "core/types.hpp"
#include "fusion/evaluate.hpp"
#include "ops/operands.hpp"

#include <algorithm>
#include <bit>

namespace clave {
namespace detail {
namespace {

constexpr std::string_view operation = "matvec";

/// Longer rows are summed in segments, and the segments' sums by a second product. That spreads a few long
/// rows over the device and bounds the rounding error.
/// The length is not tuned, since it decides the order of the additions.
constexpr std::uint64_t segment_length = 32768;

/// The kernel's shape, and its division of one product.
struct Split {
    std::uint64_t width = 1;
    std::uint64_t team = 1;  ///< work-items to a row on a GPU, rows at a time on a CPU
    std::uint64_t groups = 0;
    std::uint64_t rows_per_item = 0;
};

Split split_work(const Tuning& tuning, const AnyView& a, const AnyView& x, std::uint64_t segments) {
    const std::uint64_t rows = a.shape()[0];
    const std::uint64_t length = std::min(a.shape()[1], segment_length);
    Split split;
    split.width = std::clamp<std::uint64_t>(tuning.matvec.vector_bytes / a.dtype().size(), 2, 16);
    if (tuning.gpu_shape) {
        const auto row_stride = static_cast<std::uint64_t>(rows == 1 ? 0 : Access::layout(a).strides[0]);
        if ((offset_of(a) | row_stride | offset_of(x)) % split.width != 0) split.width = 1;
        const std::uint64_t pieces = divide_up(length, split.width);
        split.team = std::min(std::bit_ceil(divide_up(pieces, 4)), tuning.matvec.group_size);
        split.groups = divide_up(rows * segments, tuning.matvec.group_size / split.team);
    } else {
        split.team = tuning.matvec.rows_at_once;
        split.rows_per_item = round_up(divide_up(4 * segment_length, length), split.team);
        split.groups = divide_up(rows, split.rows_per_item) * segments;
    }
    return split;
}

/// `y` gets one sum for each segment of each row.
void launch_product(const AnyView& a, const AnyView& x, const AnyView& y, std::uint64_t segments) {
    Context& context = storage_of(a, operation).context();
    const Tuning& tuning = context.tuning();
    const Split split = split_work(tuning, a, x, segments);
    const std::string key = fmt::format("matvec {} {} {}", a.dtype().size(), split.width, split.team);
    Launch launch(context.builtin(key, "matvec", [&] {
        return fmt::format(
            "#define REAL {}\n#define WIDTH {}\n#define GROUP {}\n#define {} {}\n{}",
            opencl_name(a.dtype().scalar()), split.width, tuning.matvec.group_size,
            tuning.gpu_shape ? "TEAM" : "ROWS", split.team,
            embedded(tuning.gpu_shape ? "ops/linalg/matvec_gpu.cl" : "ops/linalg/matvec_cpu.cl"));
    }));
    launch.arg(a.shape()[0]).arg(a.shape()[1]).arg(segments).arg(segment_length);
    add_array(launch, a, Use::read, operation).arg(Access::layout(a).strides[0]);
    add_array(launch, x, Use::read, operation);
    add_array(launch, y, Use::write, operation);
    if (!tuning.gpu_shape) launch.arg(split.rows_per_item);
    launch.run(split.groups, tuning.gpu_shape ? tuning.matvec.group_size : 1);
}

void multiply(const AnyView& a, const AnyView& x, const AnyView& y) {
    const std::uint64_t segments = divide_up(a.shape()[1], segment_length);
    if (segments == 0) return y.assign(0);
    if (segments == 1) return launch_product(a, x, y, 1);
    const AnyView sums = AnyArray::uninitialized(a.device(), a.dtype(), {a.shape()[0], segments});
    const AnyView ones = AnyArray::uninitialized(a.device(), a.dtype(), segments);
    ones.assign(1);
    launch_product(a, x, sums, segments);
    multiply(sums, ones, y);
}

/// Checks the operands, and gives the type of the product.
DType product_type(const AnyExpr& matrix, const AnyExpr& vector) {
    const Shape& a = node_of(matrix, operation)->shape();
    const Shape& x = node_of(vector, operation)->shape();
    if (a.rank() != 2 || x.rank() != 1 || a[1] != x[0]) {
        fail("matvec: cannot multiply shape {} by shape {}; it takes an (m, n) matrix and an (n,) vector", a,
             x);
    }
    require_same_device(operation, matrix.device(), vector.device());
    const DType dtype = promote(matrix.dtype(), vector.dtype());
    if (!dtype.is_float()) {
        fail("matvec: cannot multiply {} by {}; cast one to float32 or float64", matrix.dtype(),
             vector.dtype());
    }
    context_of(matrix.device(), operation).require_support(operation, dtype);
    return dtype;
}

/// The kernels need each row, and the vector, side by side in memory.
AnyView with_dense_rows(const AnyExpr& operand, DType dtype) {
    AnyView view = view_of(operand.cast(dtype), operation);
    const int last = view.shape().rank() - 1;
    return view.shape()[last] <= 1 || Access::layout(view).strides[last] == 1 ? view : view.clone().view();
}

}  // namespace
}  // namespace detail

AnyArray matvec(const AnyExpr& matrix, const AnyExpr& vector) {
    const DType dtype = detail::product_type(matrix, vector);
    AnyArray result = AnyArray::uninitialized(matrix.device(), dtype, matrix.shape()[0]);
    matvec(matrix, vector, out(result));
    return result;
}

void matvec(const AnyExpr& matrix, const AnyExpr& vector, const Out<AnyView>& result) {
    const DType dtype = detail::product_type(matrix, vector);
    if (result.target.shape() != Shape(matrix.shape()[0])) {
        detail::fail("matvec: a matrix of shape {} gives shape {}, but the output has shape {}",
                     matrix.shape(), Shape(matrix.shape()[0]), result.target.shape());
    }
    const AnyView a = detail::with_dense_rows(matrix, dtype);
    const AnyView x = detail::with_dense_rows(vector, dtype);
    detail::write_result(detail::operation, result.target, {a, x}, 1,
                         [&](const AnyView& y) { detail::multiply(a, x, y); });
}

}  // namespace clave
