#include "chart.hpp"
#include "commands.hpp"
#include "terminal.hpp"

#include <clave/error.hpp>
#include <clave/io.hpp>
#include <clave/tune.hpp>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <fstream>

namespace clave::cli {
namespace {

constexpr int bench_version = 1;

nlohmann::ordered_json bench_json(const DeviceInfo& info, const std::vector<Measurement>& rows) {
    nlohmann::ordered_json report{{"version", bench_version},
                                  {"device", info.name},
                                  {"platform", info.platform},
                                  {"driver", info.driver_version}};
    for (const auto& [name, size, value, unit, limit, share] : rows) {
        auto& row = report[limit.empty() ? "limits" : "operations"].emplace_back(
            nlohmann::ordered_json{{"name", name}, {"size", size}, {"value", value}, {"unit", unit}});
        if (!limit.empty()) row.update({{"limit", limit}, {"share", share}});
    }
    return report;
}

std::vector<Peer> read_peers(const std::string& path) {
    std::ifstream file(path);
    if (!file) throw FileError(fmt::format("cannot read '{}'", path));
    try {
        const auto report = nlohmann::json::parse(file);
        if (report.at("version") != bench_version)
            throw FileError(fmt::format("'{}' is not of version {}", path, bench_version));
        std::vector<Peer> peers;
        for (const auto& row : report.at("operations"))
            peers.push_back({row.at("name"), row.value("by", report.at("device").get<std::string>()),
                             row.at("value"), row.at("unit"), row.value("size", "")});
        return peers;
    } catch (const nlohmann::json::exception& error) {
        throw FileError(fmt::format("'{}' is not what 'clave bench --json' prints: {}", path, error.what()));
    }
}

}  // namespace

void run_bench(const Device& device, const BenchRequest& request) {
    const std::vector<Peer> peers = request.beside.empty() ? std::vector<Peer>() : read_peers(request.beside);
    const std::vector<Measurement> rows = bench(device, {request.items, &terminal()});
    const DeviceInfo& info = device.info();
    if (request.as_json) {
        fmt::print("{}\n",
                   bench_json(info, rows).dump(2, ' ', false, nlohmann::json::error_handler_t::replace));
    } else {
        fmt::print("{} ({} {})\n", info.name, info.platform, info.driver_version);
        for (const Measurement& row : rows) {
            if (&row == rows.data() || row.limit.empty() != (&row - 1)->limit.empty())
                fmt::print("\n{}\n", row.limit.empty() ? "limits" : "operations");
            fmt::print("  {:<21}{:<22}{:>9} {}\n", row.name, row.size, three_digits(row.value),
                       row.limit.empty()
                           ? row.unit
                           : fmt::format("{:<8}{:>4.0f}% of {}", row.unit, 100 * row.share, row.limit));
        }
    }
    if (!request.plot.empty()) save_text(request.plot, chart_of(info.name, rows, peers));
}

}  // namespace clave::cli
