#include "tuning/tuning.hpp"

#include "core/fail.hpp"
#include "core/text.hpp"
#include "tuning/mesa.hpp"

#include <algorithm>
#include <bit>
#include <charconv>

namespace clave::detail {
namespace {

TuningValues parse_overrides(std::string_view text) {
    TuningValues values;
    for (const std::string_view pair : split(text, ", ")) {
        const auto parts = split(pair, "=");
        std::uint64_t value = 0;
        if (parts.size() != 2 ||
            std::from_chars(parts[1].begin(), parts[1].end(), value).ptr != parts[1].end()) {
            fail("CLAVE_TESTING: '{}' is not name=number", pair);
        }
        values[std::string(parts[0])] = value;
    }
    return values;
}

std::vector<const Tunable*>& registered_parameters() {
    static std::vector<const Tunable*> all;
    return all;
}

}  // namespace

std::uint64_t largest_work_group(const DeviceInfo& info) {
    return std::min(info.max_work_group_size, info.max_work_item_sizes.at(0));
}

Tunable::Tunable(std::string_view name, Choices gpu, Choices cpu, Bounds bounds,
                 std::optional<Bounds> cpu_bounds)
    : index_(registered_parameters().size()),
      name_(name),
      gpu_(std::move(gpu)),
      cpu_(std::move(cpu)),
      gpu_bounds_(bounds),
      cpu_bounds_(cpu_bounds.value_or(bounds)) {
    registered_parameters().push_back(this);
}

std::uint64_t Tunable::bounded(std::uint64_t value, const DeviceInfo& info, bool gpu_shape) const {
    const Bounds& bounds = gpu_shape ? gpu_bounds_ : cpu_bounds_;
    if (bounds.device_limit != nullptr) value = std::min(value, bounds.device_limit(info));
    value = std::clamp(value, bounds.least, bounds.most);
    return bounds.is_power_of_two ? std::bit_floor(value) : value;
}

Tuning::Tuning(DeviceInfo& info, std::string_view overrides, const TuningValues& tuned) {
    TuningValues given = parse_overrides(overrides);
    const auto take = [&given](std::string_view name, std::uint64_t absent) {
        const auto found = given.find(name);
        return found == given.end() ? absent : given.extract(found).mapped();
    };
    const auto cap = [&take](const char* name, std::uint64_t& limit) {
        limit = std::min(limit, take(name, limit));
    };
    cap("global_memory", info.global_memory);
    cap("max_allocation", info.max_allocation);
    cap("local_memory", info.local_memory);
    cap("max_work_group_size", info.max_work_group_size);
    info.unified_memory = take("unified_memory", 1) != 0 && info.unified_memory;
    info.has_double = take("has_double", 1) != 0 && info.has_double;
    gpu_shape = take("gpu_shape", info.kind != DeviceKind::cpu || is_llvmpipe(info) ? 1 : 0) != 0;

    for (const Tunable* parameter : registered_parameters()) {
        const Choices& choices = parameter->choices(gpu_shape);
        const auto found = tuned.find(parameter->name());
        std::uint64_t value = found != tuned.end() ? found->second : choices.usual;
        if (choices.for_short_loops != 0 && limits_loops(info)) value = choices.for_short_loops;
        values_.push_back(parameter->bounded(take(parameter->name(), value), info, gpu_shape));
    }
    if (!given.empty()) fail("CLAVE_TESTING: there is no setting '{}'", given.begin()->first);
}

}  // namespace clave::detail
