#include "runtime/process.hpp"

#include <clave/error.hpp>

#include "os/os.hpp"
#include "runtime/compiler.hpp"

#include <algorithm>
#include <atomic>
#include <cstdlib>

namespace clave::detail {
namespace {

enum class Stage { running, exiting, exited, forked };

std::atomic<Stage> stage{Stage::running};
std::atomic<Stage> stage_after_main{Stage::exiting};
std::atomic<void (*)() noexcept> drain_queues{nullptr};

Stage now() { return stage.load(std::memory_order_relaxed); }

void drain() {
    const auto function = drain_queues.load();
    if (function != nullptr && now() == Stage::running) function();
}

void advance(Stage next) {
    if (os::threads_run_during_exit) drain();
    if (next == Stage::exiting && now() == Stage::running) store_late_programs(nullptr);
    if (now() < next) stage = std::max(next, stage_after_main.load());
}

const bool loading_thread_is_watched = (watch_thread(), true);

}  // namespace

// `exit` destroys the calling thread's locals before it runs any handler or static destructor. That is the
// one moment certain to come before those that a driver registers lazily, while it compiles.
void watch_thread() {
    os::at_thread_end([](bool is_main_thread) { is_main_thread ? advance(Stage::exiting) : drain(); });
}

void watch_process(void (*drain)() noexcept, bool survives_main) {
    if (!survives_main) stage_after_main = Stage::exited;
    if (drain_queues.exchange(drain) == nullptr) os::after_fork([] { stage = Stage::forked; });
    static_cast<void>(std::atexit([] { advance(Stage::exited); }));
}

bool driver_is_alive() noexcept { return now() <= Stage::exiting; }

bool is_forked() noexcept { return now() == Stage::forked; }

bool is_exiting() noexcept { return now() == Stage::exiting || now() == Stage::exited; }

void require_driver() {
    if (!driver_is_alive()) require_compiler();
}

void require_compiler() {
    if (now() == Stage::running) return;
    if (now() == Stage::forked) {
        throw DeviceError(
            "this process was forked after a device was opened, and OpenCL drivers do not survive a fork; "
            "fork before opening a device, or start a new program");
    }
    throw DeviceError(
        "the program is exiting and the OpenCL driver is shutting down; do device work before main returns, "
        "not in a static destructor or an exit handler");
}

}  // namespace clave::detail
