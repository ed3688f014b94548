// clave tune, without a file: fits the built-in kernels to the device.

#include "commands.hpp"
#include "terminal.hpp"

#include <clave/tune.hpp>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace clave::cli {
namespace {

void print_searches(const std::vector<TuneResult>& results) {
    fmt::print("{:<13}{:<8}{:>6}{:>7}{:>9}  {}\n", "operation", "size", "gain", "tried", "skipped", "winner");
    for (const TuneResult& result : results) {
        if (result.tried == 0) continue;
        std::string values;
        for (const auto& [name, value] : result.values) values += fmt::format(" {}={}", name, value);
        fmt::print("{:<13}{:<8}{:>6.2f}{:>7}{:>9} {}{}\n", result.operation, result.size_class, result.gain,
                   result.tried, result.skipped, values.empty() ? " the defaults" : values,
                   result.complete ? "" : " (cut short)");
    }
}

void print_searches_as_json(const DeviceInfo& info, const std::vector<TuneResult>& results) {
    nlohmann::ordered_json report{{"version", 1},
                                  {"platform", info.platform},
                                  {"device", info.name},
                                  {"driver", info.driver_version},
                                  {"file", tuning_info().path}};
    for (const auto& [operation, size_class, gain, values, tried, skipped, complete] : results) {
        report["searches"].push_back({{"operation", operation},
                                      {"size_class", size_class},
                                      {"gain", gain},
                                      {"values", values},
                                      {"tried", tried},
                                      {"skipped", skipped},
                                      {"complete", complete}});
    }
    fmt::print("{}\n", report.dump(2, ' ', false, nlohmann::json::error_handler_t::replace));
}

}  // namespace

void run_tune_device(const Device& device, const TuneRequest& request, const std::atomic<bool>& stop,
                     bool as_json) {
    const std::vector<TuneResult> results = tune(device, {request.budget, request.only, &terminal(), &stop});
    as_json ? print_searches_as_json(device.info(), results) : print_searches(results);
    const auto winners = std::ranges::count_if(results, [](const TuneResult& each) { return each.gain > 1; });
    const auto unfinished = std::ranges::count(results, false, &TuneResult::complete);
    if (winners != 0) fmt::print(stderr, "The winners are in {}.\n", tuning_info().path);
    if (unfinished != 0) {
        fmt::print(stderr, "{} of {} searches did not finish; {}\n", unfinished, results.size(),
                   stop ? "what was found is kept." : "--budget gives them longer.");
    }
}

}  // namespace clave::cli
