#pragma once

#include "core/file.hpp"
#include "runtime/trace/slice.hpp"

#include <cstdint>
#include <string>
#include <string_view>

namespace clave::detail {

/// Streams slices to a file in Chrome's Trace Event Format, an event a line. Failures are `FileError`s.
class TraceFile {
public:
    /// `%p` in the path stands for the process's id.
    explicit TraceFile(std::string_view pattern);

    void name_track(std::uint32_t track, std::string_view name);
    void add(const Slice& slice);
    /// Until now the path shows nothing of it.
    void commit();

private:
    std::uint64_t process_;
    std::int64_t start_ = host_time();
    OutputFile file_;
    std::string unwritten_;
};

}  // namespace clave::detail
