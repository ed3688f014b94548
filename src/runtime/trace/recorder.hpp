#pragma once

// Hands each slice to the trace file and the profiles. In a forked child nothing here does anything: the file
// is the parent's, and the lock may have been inherited locked.

#include "runtime/trace/slice.hpp"

#include <cstdint>
#include <string_view>
#include <vector>

namespace clave::detail {

class Tally;

/// Opens the file that CLAVE_TRACE names, unless that is done, and has it finished at exit.
/// Call it before `watch_process`, whose handler must run first.
void start_trace_file();

std::uint32_t add_thread_track();
std::uint32_t add_queue_track(std::string_view label);

void record_slice(const Slice& slice) noexcept;

void attach_tally(Tally& tally);
void detach_tally(Tally& tally) noexcept;
std::vector<Profile::Row> read_tally(const Tally& tally);

}  // namespace clave::detail
