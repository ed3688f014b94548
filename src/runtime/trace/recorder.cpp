#include "runtime/trace/recorder.hpp"

#include <clave/interrupt.hpp>

#include "core/fail.hpp"
#include "os/os.hpp"
#include "runtime/process.hpp"
#include "runtime/trace/span.hpp"
#include "runtime/trace/tally.hpp"
#include "runtime/trace/trace_file.hpp"

#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <optional>

namespace clave::detail {
namespace {

struct Recorder {
    std::mutex mutex;
    bool has_started = false;
    std::optional<TraceFile> file;
    std::vector<Tally*> tallies;
    std::uint32_t threads = 0;
    std::uint32_t queues = 0;

    void drop_file() {
        file.reset();
        --trace_listeners;
    }

    /// A full disk ends the trace and not the program. It mostly shows at exit, when no caller is left to
    /// tell.
    void with_file(auto write) noexcept {
        const InterruptScope uninterrupted(nullptr);
        try {
            if (file) write(*file);
        } catch (const std::exception& error) {
            static_cast<void>(
                std::fprintf(stderr, "CLAVE_TRACE: %s; there will be no trace\n", error.what()));
            drop_file();
        }
    }
};

/// Never destroyed, since other threads may work on while one exits.
Recorder& recorder() {
    static Recorder* const instance = std::make_unique<Recorder>().release();
    return *instance;
}

void finish_trace_file() {
    if (is_forked()) return;
    const std::scoped_lock lock(recorder().mutex);
    recorder().with_file([](TraceFile& file) { file.commit(); });
    if (recorder().file) recorder().drop_file();
}

std::uint32_t add_track(std::uint32_t& count, std::string_view kind, std::string_view label) {
    if (is_forked()) return 0;
    Recorder& all = recorder();
    const std::scoped_lock lock(all.mutex);
    ++count;
    const std::uint32_t track = all.threads + all.queues;
    all.with_file(
        [&](TraceFile& file) { file.name_track(track, fmt::format("{} {}{}", kind, count, label)); });
    return track;
}

}  // namespace

void start_trace_file() {
    Recorder& all = recorder();
    const std::scoped_lock lock(all.mutex);
    if (all.has_started) return;
    if (const std::string pattern = os::environment_path("CLAVE_TRACE").string(); !pattern.empty()) {
        try {
            all.file.emplace(pattern);
        } catch (const FileError& error) {
            fail<FileError>("CLAVE_TRACE: {}", error.what());
        }
        ++trace_listeners;
        static_cast<void>(std::atexit(finish_trace_file));
    }
    all.has_started = true;
}

std::uint32_t add_thread_track() { return add_track(recorder().threads, "host thread", ""); }

std::uint32_t add_queue_track(std::string_view label) { return add_track(recorder().queues, "queue", label); }

void record_slice(const Slice& slice) noexcept {
    if (is_forked()) return;
    const std::scoped_lock lock(recorder().mutex);
    recorder().with_file([&](TraceFile& file) { file.add(slice); });
    try {
        for (Tally* tally : recorder().tallies) tally->add(slice);
    } catch (const std::bad_alloc&) {
        return;  // the work matters more than its record
    }
}

void attach_tally(Tally& tally) {
    if (is_forked()) return;
    const std::scoped_lock lock(recorder().mutex);
    recorder().tallies.push_back(&tally);
    ++trace_listeners;
}

void detach_tally(Tally& tally) noexcept {
    if (is_forked()) return;
    const std::scoped_lock lock(recorder().mutex);
    std::erase(recorder().tallies, &tally);
    --trace_listeners;
}

std::vector<Profile::Row> read_tally(const Tally& tally) {
    if (is_forked()) return {};
    const std::scoped_lock lock(recorder().mutex);
    return tally.rows();
}

}  // namespace clave::detail
