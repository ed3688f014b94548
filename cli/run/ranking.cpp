#include "run/ranking.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <sstream>

namespace clave::cli {
namespace {

const char* status_name(const KernelCandidate& candidate) {
    constexpr std::array names{"ok", "wrong", "failed", "untried"};  // as KernelCandidate::Status
    return names.at(static_cast<std::size_t>(candidate.status));
}

/// A compiler's first error, or else a summary with the first difference.
std::string in_one_line(const std::string& reason) {
    std::istringstream lines(reason);
    std::string summary;
    std::getline(lines, summary);
    for (std::string line; std::getline(lines, line);) {
        if (line.starts_with("  first: ")) return summary + ";" + line.substr(1);
        if (line.find("error") != std::string::npos) return line;
    }
    return summary;
}

}  // namespace

void print_ranking(std::span<const KernelCandidate> candidates) {
    using Status = KernelCandidate::Status;
    std::size_t width = std::string_view("candidate").size();
    for (const KernelCandidate& candidate : candidates) width = std::max(width, candidate.to_string().size());
    if (candidates[0].status != Status::untried)
        fmt::print("{:6}  {:{}}  {:>10}  {:>7}  {:>4}\n", "rank", "candidate", width, "median ms", "vs best",
                   "runs");
    for (std::size_t i = 0; i < candidates.size(); ++i) {
        const KernelCandidate& candidate = candidates[i];
        if (candidate.status == Status::untried) {
            fmt::print("{} of {} not tried: {}\n", candidates.size() - i, candidates.size(),
                       candidate.reason);
            return;
        }
        if (candidate.status != Status::ok) {
            fmt::print("{:6}  {:{}}  {}\n", status_name(candidate), candidate.to_string(), width,
                       in_one_line(candidate.reason));
            continue;
        }
        const double ratio = candidates[0].seconds > 0 ? candidate.seconds / candidates[0].seconds : 1;
        fmt::print("{:<6}  {:{}}  {:10.4g}  {:7.2f}  {:4}\n", i + 1, candidate.to_string(), width,
                   1e3 * candidate.seconds, ratio, candidate.runs);
    }
}

void print_ranking_as_json(const Device& device, std::span<const KernelCandidate> candidates) {
    using Json = nlohmann::ordered_json;
    Json list = Json::array();
    for (const KernelCandidate& candidate : candidates) {
        const bool is_ok = candidate.status == KernelCandidate::Status::ok;
        Json defines = Json::object();
        for (const Define& define : candidate.defines) defines[define.name] = define.value;
        list.push_back({{"defines", defines},
                        {"local", candidate.local.empty() ? Json() : Json(candidate.local)},
                        {"status", status_name(candidate)},
                        {"seconds", is_ok ? Json(candidate.seconds) : Json()},
                        {"runs", candidate.runs},
                        {"reason", is_ok ? Json() : Json(candidate.reason)}});
    }
    const Json report{{"version", 1},
                      {"device", device.info().name},
                      {"platform", device.info().platform},
                      {"driver", device.info().driver_version},
                      {"candidates", list}};
    fmt::print("{}\n", report.dump(2, ' ', false, Json::error_handler_t::replace));
}

}  // namespace clave::cli
