#include <clave/indexing.hpp>

#include "core/embedded.hpp"
#include "core/math.hpp"
#include "evaluate/evaluate.hpp"
#include "ops/checks.hpp"
#include "ops/indexing/tuning.hpp"
#include "ops/invocation.hpp"
#include "ops/operands.hpp"
#include "ops/sequence.hpp"
#include "registry/entry.hpp"
#include "types/types.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>

namespace clave {
namespace detail {
namespace {

constexpr std::string_view operation = "searchsorted";

/// A plain number takes a float array's type. Otherwise a number that goes in the same place stands in for a
/// `double`, which the device may lack.
Number as_key(const Node& value, DType sorted, Side side) {
    const Number& number = value.value;
    if (sorted.is_float() && value.strength == Strength::weak) return round_to(number, sorted.scalar());
    if (!number.dtype().is_float()) return number;
    if (sorted == ScalarType::float64) return number;
    if (sorted.is_float()) {
        const auto near = static_cast<float>(round_to(number, ScalarType::float32).to_double());
        if (side == Side::left) return near < number.to_double() ? std::nextafter(near, INFINITY) : near;
        return near > number.to_double() ? std::nextafter(near, -INFINITY) : near;
    }
    const Number whole = side == Side::left ? std::ceil(number.to_double()) : std::floor(number.to_double());
    for (const ScalarType type : {ScalarType::int64, ScalarType::uint64}) {
        if (const std::optional<Number> exact = convert_exactly(whole, type)) return *exact;
    }
    return whole.to_double() < 0 ? -INFINITY : INFINITY;
}

/// Checks both operands, and gives the values as an array.
AnyExpr checked_values(const AnyExpr& sorted, const AnyExpr& values, Side side) {
    const Device device = device_of(operation, sorted, "sorted");
    require_numbers(operation, sorted);
    require_numbers(operation, values);
    if (sorted.shape().rank() != 1)
        fail("searchsorted: the sorted items must be a vector, but have shape {}", sorted.shape());
    const Node& node = *node_of(values, operation);
    if (node.is_plain_number && (node.dtype.is_complex() || sorted.dtype().is_complex())) {
        const NodePtr both[] = {node_of(sorted, operation), node_of(values, operation)};
        const ScalarType common = common_type(operation, TypeRule::common, both, {}).scalar;
        return make_expr(full_node(device, {}, round_to(node.value, common)));
    }
    if (node.is_plain_number) return make_expr(full_node(device, {}, as_key(node, sorted.dtype(), side)));
    require_same_device(operation, device, node.device);
    return meeting(values, sorted);
}

/// The target is contiguous, and no operand reads it.
void search(const AnyExpr& sorted, const AnyExpr& values, Side side, const AnyView& target) {
    const std::uint64_t length = sorted.shape()[0];
    if (length == 0) return target.assign(0);
    const Device device = sorted.device();
    const Context& context = context_of(device, operation);
    const Tuning& tuning = context.tuning();
    const bool gpu_shape = tuning.gpu_shape;
    const std::uint64_t group_size = gpu_shape ? tuning[indexing_tuning::group_size] : 1;
    const std::uint64_t in_flight =
        std::clamp<std::uint64_t>(tuning[indexing_tuning::in_flight], 2, 16);  // a vector's lanes

    const Sequence sequence(operation, sorted.device(), values.shape(), {{"value", values}}, 1,
                            {sorted.shape(), {{"key", sorted}}});
    const DType key = sorted.dtype();
    const char* name = key.is_complex() ? "clave_search_complex" : "clave_search";
    Launch launch(sequence.kernel(side == Side::left ? "left" : "right", name, [&] {
        return fmt::format(
            "#define RIGHT {:d}\n#define KEY {}\n#define KEY_IS_FLOAT {:d}\n#define KEY_IS_SIGNED {:d}\n"
            "#define VALUE_IS_FLOAT {:d}\n#define GROUP {}\n#define IN_FLIGHT {}\n{}",
            side == Side::right, type_name(key, 1), key.is_float(), key.is_signed(),
            values.dtype().is_float(), group_size, in_flight,
            embedded(key.is_complex() ? "ops/indexing/search_complex.cl" : "ops/indexing/search.cl"));
    }));
    // In the CPU shape a group should outlast the cost of handing it to a core.
    const std::uint64_t steps = target.size() * std::bit_width(length);
    const std::uint64_t tiles = divide_up(target.size(), group_size * in_flight);
    const std::uint64_t groups =
        gpu_shape ? std::min<std::uint64_t>(tiles, INT32_MAX / group_size)
                  : std::min(divide_up(steps, tuning[indexing_tuning::one_group_items]),
                             context.info().compute_units * tuning[indexing_tuning::groups_per_unit]);
    launch.describe([&] { return sequence.work(bytes_of(target), steps); });
    sequence.add_arguments(launch);
    launch.arg(length).arg(divide_up(tiles, groups) * group_size * in_flight);
    add_output(launch, target, operation).run(groups, group_size);
}

/// In a type that the kernels take: halves as floats, and both as complex numbers if either is.
AnyExpr searchable(const AnyExpr& items, const AnyExpr& others) {
    const NodePtr both[] = {node_of(items, operation), node_of(others, operation)};
    if (items.dtype().is_complex() || others.dtype().is_complex())
        return items.cast(common_type(operation, TypeRule::common, both, {}).scalar);
    return items.dtype().is_half() ? items.cast(ScalarType::float32) : items;
}

Invocation search_call(const AnyExpr& sorted, const AnyExpr& values, Side side) {
    const AnyExpr keys = checked_values(sorted, values, side);
    const auto run = [side](auto operands, auto results) {
        search(operands[0], operands[1], side, results[0]);
    };
    Call call{.name = operation, .results = {{ScalarType::int64, keys.shape()}}, .run = run, .fuses = true};
    if (keys.shape().rank() != 0) call.splits = {{{Split::whole, 0}, 0}};
    return {std::move(call), {searchable(meeting(sorted, keys), keys), searchable(keys, sorted)}};
}

AnyExpr searched(const Arguments& given) {
    const bool is_right =
        given["side"].is<Number>() ? given.flag("side") : given.choice("side", {"left", "right"}) == 1;
    return search_call(given.array("sorted"), given.operand("values"), is_right ? Side::right : Side::left)
        .lazy();
}

const Entry searchsorted_entry(
    {"searchsorted", "sorted, values, side|right='left', *, out=None",
     "Where each value would go in an ascending vector: before or after the items that equal it."},
    searched);

}  // namespace
}  // namespace detail

Array<std::int64_t> searchsorted(const AnyExpr& sorted, const AnyExpr& values, Side side) {
    return Array<std::int64_t>(detail::search_call(sorted, values, side).run());
}

void searchsorted(AnyExpr sorted, AnyExpr values, Side side, const Out<AnyView>& result) {
    using namespace detail;
    Invocation call = search_call(take(std::move(sorted)), take(std::move(values)), side);
    std::move(call).run_into(result.target);
}

}  // namespace clave
