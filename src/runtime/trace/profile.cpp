#include <clave/profile.hpp>

#include "core/message.hpp"
#include "runtime/trace/recorder.hpp"
#include "runtime/trace/tally.hpp"
#include "runtime/trace/timeline.hpp"

#include <fmt/core.h>

namespace clave {

Profile::Profile() : tally_(std::make_unique<detail::Tally>()) { detail::attach_tally(*tally_); }

Profile::~Profile() {
    detail::detach_tally(*tally_);
    detail::Timeline::collect_all();  // lets go of the events
}

std::vector<Profile::Row> Profile::rows() const {
    detail::Timeline::await_all();
    return detail::read_tally(*tally_);
}

std::string Profile::to_string() const {
    // The name comes last, so that a long one upsets no column.
    const auto line = [](const auto&... cells) {
        return fmt::format("{:<8} {:>8} {:>11} {:>11} {:>11} {:>8}  {}\n", cells...);
    };
    const auto figure = [](double value, int digits) {
        return value > 0 ? fmt::format("{:.{}f}", value, digits) : "-";
    };
    std::string text = line("kind", "count", "host ms", "device ms", "bytes", "GB/s", "name");
    for (const Row& row : rows()) {
        text += line(detail::kind_name(row.kind), row.count, figure(1e3 * row.host_seconds, 3),
                     figure(1e3 * row.device_seconds, 3), row.bytes != 0 ? detail::size_text(row.bytes) : "-",
                     figure(1e-9 * row.bytes_per_second, 2), row.name);
    }
    return text;
}

}  // namespace clave
