#include "codegen/map_plan.hpp"

#include "codegen/tuning.hpp"
#include "core/math.hpp"
#include "runtime/settings.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>

namespace clave::detail {
namespace {

/// The outer axis along which a strided input moves least, if that is less than along the rows; else -1.
int nearer_axis(const Plan& plan, const Stream& stream) {
    int nearest = plan.vector_axis;
    for (int axis = 0;
         stream.in_memory() && !stream.is_table() && stream.walk == Walk::strided && axis < plan.vector_axis;
         ++axis) {
        if (stream.strides[axis] != 0 && std::abs(stream.strides[axis]) < std::abs(stream.strides[nearest]))
            nearest = axis;
    }
    return nearest == plan.vector_axis ? -1 : nearest;
}

bool plan_tiles(Plan& plan, const Tuning& tuning) {
    const auto crosses = [&plan](const Stream& stream) { return nearer_axis(plan, stream) >= 0; };
    const auto first = std::find_if(plan.streams.begin(), plan.streams.end(), crosses);
    if (first == plan.streams.end() || plan.extents[plan.vector_axis] < 16) return false;
    const int axis = nearer_axis(plan, *first);
    const auto is_staged = [&](const Stream& stream) { return nearer_axis(plan, stream) == axis; };
    std::uint64_t bytes = 0;
    for (const Stream& stream : plan.streams) bytes += is_staged(stream) ? stream.dtype.size() : 0;
    // A tile is padded by up to a quarter, against conflicts between banks.
    const std::uint64_t area = std::bit_floor(
        std::min(tuning[elementwise_tuning::tile_bytes], tuning[settings::local_bytes] * 4 / 5) /
        std::max<std::uint64_t>(bytes, 1));
    if (area < 256) return false;

    const int y = plan.vector_axis - 1;
    std::swap(plan.extents[axis], plan.extents[y]);
    // A few rows are close enough together for a CPU to read them where they are.
    const bool copies = plan.gpu_shape || plan.extents[y] > 8;
    for (Stream& stream : plan.streams) {
        if (copies && is_staged(stream)) stream.walk = Walk::staged;
        std::swap(stream.strides[axis], stream.strides[y]);
    }
    // Where rows start anywhere in a line, each end of a tile's row costs a GPU a partial write, so they are
    // longer.
    const bool is_ragged =
        plan.gpu_shape && plan.extents[plan.vector_axis] * plan.streams[0].dtype.size() % 32 != 0;
    const std::uint64_t side =
        std::clamp<std::uint64_t>(tuning[elementwise_tuning::tile_height] / (is_ragged ? 2 : 1), 1,
                                  std::uint64_t{1} << std::countr_zero(area) / 2);
    plan.tile_height = plan.extents[y] <= 4 ? 4 : (plan.extents[y] <= 16 ? 16 : side);
    plan.tile_width = area / plan.tile_height;
    plan.per_group = std::min(tuning[elementwise_tuning::tile_group], area / 16);
    return true;
}

/// How far apart a stream's items lie, at most.
std::int64_t reach_of(const Plan& plan, const Stream& stream) {
    std::int64_t reach = 0;
    for (int axis = 0; axis < plan.rank; ++axis)
        reach += std::abs(stream.strides[axis]) * static_cast<std::int64_t>(plan.extents[axis] - 1);
    return reach;
}

bool plan_flat(Plan& plan) {
    const auto columns = static_cast<std::int64_t>(plan.extents[plan.vector_axis]);
    const auto is_dense = [&plan](const Stream& stream) {
        for (int axis = plan.vector_axis; axis > 0; --axis) {
            if (stream.strides[axis - 1] !=
                stream.strides[axis] * static_cast<std::int64_t>(plan.extents[axis]))
                return false;
        }
        return stream.walk == Walk::unit;
    };
    const auto interleaves = [&](const Stream& stream) {
        return !plan.gpu_shape && stream.in_memory() && !stream.is_table() &&
               columns <= std::min(plan.lanes, 4);
    };
    // Otherwise the distance between a vector's lanes is computed in 32 bits.
    const auto is_near = [&](const Stream& stream) {
        if (plan.rank > 2) return reach_of(plan, stream) < 1 << 29;
        return interleaves(stream) || (std::abs(stream.strides[0]) < 1 << 26 &&
                                       std::abs(stream.strides[1]) < (1 << 30) / (columns + 16) / 16);
    };
    const bool needed = plan.gpu_shape ? columns % plan.lanes != 0 : plan.extents[1] < short_row;
    // With more axes, rows are not evenly apart, so a vector may run on into just one.
    const bool fits_axes = plan.rank == 2 || (plan.gpu_shape && columns >= plan.lanes);
    if (!fits_axes || plan.lanes == 1 || !needed || !plan.has_narrow_index() || !is_dense(plan.streams[0]) ||
        (plan.gpu_shape && plan.streams[0].offset % plan.lanes != 0) ||
        !std::all_of(plan.streams.begin(), plan.streams.end(), is_near)) {
        return false;
    }
    const auto is_position = [](const Stream& stream) { return !stream.in_memory(); };
    // Random bits count on their positions moving evenly from lane to lane.
    if (std::any_of(plan.streams.begin(), plan.streams.end(), [&](const Stream& s) {
            return is_position(s) && s.dtype == ScalarType::uint64 && !is_dense(s);
        })) {
        return false;
    }
    for (Stream& stream : plan.streams) {
        const bool loads_whole =
            !plan.gpu_shape || is_position(stream) || (stream.offset % plan.lanes == 0 && !stream.is_table());
        if ((is_dense(stream) && loads_whole) || (stream.walk == Walk::fixed && reach_of(plan, stream) == 0))
            continue;
        stream.walk = !plan.gpu_shape && stream.in_memory() && !stream.is_table() && stream.strides[0] == 0
                          ? Walk::cyclic
                          : Walk::wrapped;
        if (stream.walk == Walk::wrapped && interleaves(stream)) stream.period = static_cast<int>(columns);
    }
    return true;
}

/// A GPU moves a vector in one instruction only when it is aligned; the CPU shape aligns as it goes.
void align_for_gpu(Plan& plan) {
    const std::int64_t skew =
        plan.rank == 1 && plan.count >= least_for_a_form ? plan.streams[0].offset % plan.lanes : 0;
    const auto fits = [&](Stream stream) {
        stream.offset -= skew;
        return is_aligned(plan, stream, plan.lanes);
    };
    plan.is_skewed = skew != 0;
    if ((plan.rank > 1 && plan.extents[plan.vector_axis] % plan.lanes != 0) || !fits(plan.streams[0]))
        plan.lanes = 1;
    for (Stream& stream : plan.streams) {
        if (!fits(stream)) stream.walk = Walk::strided;
    }
}

/// Whether it reads single items at indices that are data.
bool gathers_items(const Plan& plan) {
    const auto is_of_items = [](const Stream& stream) {
        return stream.walk == Walk::fixed || !stream.is_table();
    };
    return plan.has_lookups() && plan.may_fault() && std::ranges::all_of(plan.streams, is_of_items);
}

}  // namespace

Plan make_plan(Body body, const Tuning& tuning) {
    Plan plan{std::move(body)};
    plan.gpu_shape = tuning.gpu_shape;
    plan.per_group = tuning[elementwise_tuning::per_group];
    AxisList axes = moving_axes(plan.shape);
    sort_by_stream(axes, plan.streams[0]);
    arrange_axes(plan, {&axes, 1});
    walk_along(plan, plan.rank - 1);

    plan.lanes =
        plan.streams[0].walk == Walk::unit ? widest_lanes(plan, tuning[elementwise_tuning::vector_bytes]) : 1;
    // Long work hides its loads without lanes, which would only give a GPU's compiler more to do.
    if (plan.gpu_shape && plan.steps.size() > 8 && plan.work() > most_kernel_work / 3) plan.lanes = 1;
    // So would lanes for a long kernel on a few items.
    if (plan.steps.size() > 16 && plan.count < 16) plan.lanes = 1;
    if (plan.rank > 1 && plan.count >= least_for_a_form && !plan.has_inner_loops()) {
        plan.form = plan_tiles(plan, tuning) ? Form::tiles : (plan_flat(plan) ? Form::flat : Form::rows);
    }
    if (plan.gpu_shape && plan.form != Form::flat) align_for_gpu(plan);
    find_short_strides(plan);
    if (has_many_arguments(plan)) share_arguments(plan);

    // In place, the line is in the cache already and there is no read to spare.
    const auto is_output = [&](const Stream& stream) { return stream.buffer == plan.streams[0].buffer; };
    std::uint64_t written = 0;
    for (std::size_t i = 0; i < plan.results.size(); ++i)
        written += plan.count * plan.streams[i].dtype.size();
    // A GPU then leaves its cache to the table.
    const bool pays = plan.gpu_shape
                          ? gathers_items(plan) && written >= tuning[elementwise_tuning::gather_bytes]
                          : written >= tuning[settings::stream_from_bytes];
    plan.bypasses_cache =
        pays && plan.lanes > 1 &&
        std::ranges::none_of(std::span(plan.streams).subspan(plan.results.size()), is_output);
    return plan;
}

std::uint64_t Plan::group_count() const {
    if (form != Form::tiles)
        return divide_up(count + (is_skewed ? lanes : 0), per_group * (gpu_shape ? lanes : 1));
    const std::uint64_t width = extents[rank - 1];
    const std::uint64_t height = extents[rank - 2];
    return count / (width * height) * divide_up(width, tile_width) * divide_up(height, tile_height);
}

std::string Plan::key() const {
    std::string key;
    key.reserve(24 + 6 * steps.size() + 3 * streams.size());
    add_bytes(key, 'e', form, bypasses_cache, is_skewed, std::countr_zero(tile_width),
              std::countr_zero(tile_height));
    add_to_key(*this, key);
    return key;
}

}  // namespace clave::detail
