// Shares the budget among the searches, and keeps each winner as soon as it is known.

#include "core/fail.hpp"
#include "core/message.hpp"
#include "core/meter.hpp"
#include "measure/search.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

namespace clave {
namespace detail {
namespace {

/// The large class comes first, since that is where a short budget does most good.
std::vector<TuningRow> searches_for(const std::vector<std::string>& operations) {
    std::vector<std::string_view> names;
    for (const Family* family : families()) names.push_back(family->name);
    for (const std::string& name : operations) {
        if (std::find(names.begin(), names.end(), name) == names.end())
            fail("tune: there is no operation '{}'; there are {}", excerpt(name), fmt::join(names, ", "));
    }
    std::vector<TuningRow> searches;
    for (std::size_t size_class = size_class_names.size(); size_class-- > 0;) {
        for (const Family* family : families()) {
            if (operations.empty() || std::ranges::count(operations, family->name) != 0)
                searches.push_back({family, size_class, {}});
        }
    }
    return searches;
}

/// In proportion to the runs that a search makes. The first class pays for compiling too.
double weight_of(const TuningRow& search, bool gpu_shape) {
    std::size_t candidates = 0;
    for (const Tunable* parameter : search.family->parameters)
        candidates += std::max<std::size_t>(parameter->choices(gpu_shape).candidates.size(), 1) - 1;
    return static_cast<double>(candidates * search.family->workloads.size() *
                               (search.size_class == 2 ? 6 : 1));
}

}  // namespace
}  // namespace detail

std::vector<TuneResult> tune(const Device& device, const TuneOptions& options) {
    using namespace detail;
    Context& context = context_of(device, "tune");
    if (!(options.budget_seconds > 0 && options.budget_seconds < 1e9))
        fail("tune: the budget is {} seconds, and must be above 0", options.budget_seconds);
    std::vector<TuningRow> searches = searches_for(options.operations);
    prepare_tuning_file(options.observer);
    const bool gpu_shape = context.tuning().gpu_shape;
    const std::vector<TuningRow> stored = stored_rows(device.info(), gpu_shape);

    const auto start = std::chrono::steady_clock::now();
    const auto elapsed = [start] {
        return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    };
    const auto is_stopped = [&] { return options.stop != nullptr && options.stop->load(); };
    double weight_left = 0;
    for (const TuningRow& search : searches) weight_left += weight_of(search, gpu_shape);
    Meter meter{options.observer, "", static_cast<std::uint64_t>(weight_left)};

    std::vector<TuneResult> results;
    for (TuningRow& row : searches) {
        TuneResult& result = results.emplace_back();
        result.operation = row.family->name;
        result.size_class = size_class_names[row.size_class];
        if (is_stopped() || elapsed() >= options.budget_seconds) continue;
        // Most searches need less than their share, so one may take more. The rest of it is for the last
        // race.
        const double weight = weight_of(row, gpu_shape);
        const double deadline =
            elapsed() + (options.budget_seconds - elapsed()) * std::min(0.7, 1.5 * weight / weight_left);
        meter.task = fmt::format("tuning {}, {}", result.operation, result.size_class);
        const auto may_go_on = [&] {
            const auto total = static_cast<double>(meter.total);
            meter.report(static_cast<std::uint64_t>(std::min(
                total - 1, std::max(total - weight_left, total * elapsed() / options.budget_seconds))));
            return !is_stopped() && elapsed() < deadline;
        };
        may_go_on();
        TuningValues earlier;
        for (const TuningRow& each : stored) {
            if (each.family == row.family && each.size_class == row.size_class) earlier = each.values;
        }
        row.values = Search(device, *row.family, row.size_class, may_go_on).run(earlier, result);
        weight_left -= weight;
        result.values = {row.values.begin(), row.values.end()};
        if (row.values == earlier) continue;
        store_row(device.info(), gpu_shape, row, result.gain);
        context.use(row);
    }
    meter.report(meter.total);
    return results;
}

}  // namespace clave
