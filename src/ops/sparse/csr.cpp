#include "ops/sparse/csr.hpp"

#include "array/storage.hpp"
#include "core/embedded.hpp"
#include "core/fail.hpp"
#include "core/math.hpp"
#include "ops/operands.hpp"
#include "ops/sparse/tuning.hpp"
#include "runtime/settings.hpp"
#include "types/types.hpp"

#include <algorithm>

namespace clave::detail {
namespace {

constexpr std::string_view building = "SparseMatrix";

AnyView padded_copy(const AnyExpr& items, DType dtype) {
    const std::uint64_t count = items.shape().size();
    AnyArray copy = AnyArray::uninitialized(items.device(), dtype, round_up(count, Csr::piece));
    copy.view().slice(0, count).assign(items.cast(dtype));
    const std::vector<std::byte> zeros((copy.size() - count) * dtype.size());
    copy.view().slice(count, copy.size()).copy_from(zeros);
    return copy;
}

void index_rows(Context& context, const Csr& csr) {
    const std::uint64_t group = context.tuning()[sparse_tuning::group_size];
    const std::uint64_t per_item = context.tuning().gpu_shape ? 1 : 4096;
    const std::string definitions = csr.definitions();
    const auto title = [] { return step_title(building, "index rows"); };
    const auto source = [&] {
        return fmt::format("{}#define GROUP {}\n#define PER_ITEM {}\n{}", definitions, group, per_item,
                           embedded("ops/sparse/index_rows.cl"));
    };
    Launch launch(context.builtin("sparse index " + definitions, "index_rows", source, 0, title));
    launch.describe([&] { return Work{title()}; });
    launch.arg(csr.shape[0]).arg(csr.tiles());
    for (const AnyView* array : {&csr.offsets, &csr.columns, &csr.tile_rows})
        launch.arg(storage_of(*array, building).buffer(building, Use::write));
    launch.run(divide_up(std::max(csr.shape[0], csr.tiles() + 1), group * per_item), group);
}

}  // namespace

Csr::Csr(const Shape& extents, const AnyExpr& row_offsets, const AnyExpr& entry_columns,
         const AnyExpr& entry_values, std::uint64_t least_sum_bytes)
    : shape(extents), nonzeros(entry_values.shape().size()) {
    const Device device = entry_values.device();
    Context& context = context_of(device, building);
    tuned = &context.tuned(sparse_tuning::family, nonzeros);
    const TuningScope scope(*tuned);
    const Tuning& tuning = context.tuning();
    if (tuning.gpu_shape) {
        // Room for at least a double an entry, whatever the vector will be, and for the group's scan.
        const std::uint64_t value_bytes = computed_type(entry_values.dtype()).size();
        const std::uint64_t sum_bytes = std::max<std::uint64_t>(value_bytes, least_sum_bytes);
        const std::uint64_t own_bytes = tuning[settings::local_bytes] / tuning[sparse_tuning::group_size];
        const std::uint64_t room = own_bytes / sum_bytes;
        // More bytes for one work-item would thrash the cache, so it takes fewer doubles.
        const std::uint64_t wanted = tuning[sparse_tuning::items] * sizeof(float) / value_bytes;
        items = std::max(std::min(wanted + 2, room), piece + 2) - 2;
        items -= items % piece;
        most_sum_bytes = std::max(sum_bytes, own_bytes / (items + 2));
        // A tile starts anywhere within its first piece.
        step = items * tuning[sparse_tuning::group_size] - (piece - 1);
    } else {
        step = tuning[sparse_tuning::items];
    }

    const auto type_for = [&tuning](std::uint64_t largest) {
        return largest < tuning[settings::wide_positions_from] ? ScalarType::uint32 : ScalarType::uint64;
    };
    const std::uint64_t places = shape[0] + nonzeros;
    offsets = AnyArray(row_offsets.cast(type_for(places)));
    columns = padded_copy(entry_columns, type_for(2 * shape[1]));
    values = padded_copy(entry_values, entry_values.dtype());
    tile_rows = AnyArray::uninitialized(device, offsets.dtype(), divide_up(places, step) + 1);
    index_rows(context, *this);
}

AnyExpr Csr::plain_columns() const {
    const std::uint64_t mask = columns.dtype().size() == 4 ? INT32_MAX : INT64_MAX;
    return AnyExpr::call("bitwise_and", {columns.slice(0, nonzeros), mask});
}

std::string Csr::definitions() const {
    return fmt::format(
        "#define OFFSET {}\n#define COLUMN {}\n#define MARK ((COLUMN)1 << {})\n#define STEP {}\n",
        opencl_name(offsets.dtype().scalar()), opencl_name(columns.dtype().scalar()),
        8 * columns.dtype().size() - 1, step);
}

void require_sparse_type(std::string_view call, const Device& device, DType dtype) {
    if (!dtype.is_inexact()) fail("{}: a sparse matrix holds floats or complex numbers, not {}", call, dtype);
    context_of(device, call).require_support(call, dtype);
}

}  // namespace clave::detail
