#include "runtime/trace/trace_file.hpp"

#include "os/os.hpp"
#include "runtime/process.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <filesystem>
#include <iterator>

namespace clave::detail {
namespace {

constexpr std::size_t write_from_bytes = 64 << 10;

/// It is absolute, since the program may change its folder before it ends.
std::string trace_path(std::string_view pattern, std::uint64_t process) {
    std::string path(pattern);
    for (std::size_t at = 0; (at = path.find("%p", at)) != std::string::npos;)
        path.replace(at, 2, std::to_string(process));
    std::error_code error;
    const std::filesystem::path absolute = std::filesystem::absolute(os::path_of(path), error);
    return error ? path : absolute.string();
}

/// A file's name need not be UTF-8, and JSON must be.
std::string json_string(std::string_view text) {
    const auto is_plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
    if (std::all_of(text.begin(), text.end(), is_plain)) return fmt::format("\"{}\"", text);
    return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

/// In whole digits, so that rounding cannot make neighbours overlap.
std::string microseconds_text(std::int64_t nanoseconds) {
    return fmt::format("{}.{:03}", nanoseconds / 1000, nanoseconds % 1000);
}

}  // namespace

TraceFile::TraceFile(std::string_view pattern)
    : process_(os::process_id()), file_(trace_path(pattern, process_)) {
    file_.unbuffer();
    unwritten_ =
        fmt::format(R"({{"displayTimeUnit":"ns","traceEvents":[)"
                    "\n"
                    R"({{"ph":"M","pid":{},"tid":0,"name":"process_name","args":{{"name":"Clave"}}}})",
                    process_);
}

void TraceFile::name_track(std::uint32_t track, std::string_view name) {
    unwritten_ += ",\n";
    unwritten_ += fmt::format(R"({{"ph":"M","pid":{},"tid":{},"name":"thread_name","args":{{"name":{}}}}})",
                              process_, track, json_string(name));
}

void TraceFile::add(const Slice& slice) {
    const auto out = std::back_inserter(unwritten_);
    const std::int64_t duration = slice.end - slice.begin;
    unwritten_ += ",\n";
    fmt::format_to(out, R"({{"ph":"X","pid":{},"tid":{},"ts":{},"dur":{},"cat":"{}","name":{})", process_,
                   slice.track, microseconds_text(slice.begin - start_), microseconds_text(duration),
                   kind_name(slice.kind), json_string(slice.name));
    if (slice.link != 0)
        fmt::format_to(out, R"(,"bind_id":"{:#x}","flow_{}":true)", slice.link,
                       slice.on_device ? "in" : "out");

    unwritten_ += R"(,"args":{)";
    const auto argument = [&](std::string_view name, auto value) {
        if (value > 0) fmt::format_to(out, R"({}"{}":{})", unwritten_.back() == '{' ? "" : ",", name, value);
    };
    argument("bytes", slice.bytes);
    if (slice.has_rate && duration > 0)
        argument("GB/s", static_cast<float>(slice.bytes) / static_cast<float>(duration));
    argument("work_items", slice.work_items);
    argument("group_size", slice.group_size);
    unwritten_ += "}}";

    if (unwritten_.size() < write_from_bytes) return;
    file_.write(unwritten_);
    unwritten_.clear();
}

void TraceFile::commit() {
    file_.write(unwritten_ + "\n]}\n");
    file_.commit();
}

}  // namespace clave::detail
