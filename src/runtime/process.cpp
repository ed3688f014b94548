#include "runtime/process.hpp"

#include <clave/error.hpp>

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>

namespace clave::detail {
namespace {

enum class Stage { running, exiting, exited, forked };

std::atomic<Stage> stage{Stage::running};
std::atomic<void (*)() noexcept> drain_queues{nullptr};

Stage now() { return stage.load(std::memory_order_relaxed); }

void drain() {
    const auto function = drain_queues.load();
    if (function != nullptr && now() == Stage::running) function();
}

void advance(Stage next) {
    drain();
    if (now() < next) stage = next;
}

// `exit` destroys the calling thread's locals before it runs any handler or static destructor. That is the
// one moment certain to come before those that a driver registers lazily, while it compiles.
struct ThreadWatch {
    ~ThreadWatch() { gettid() == getpid() ? advance(Stage::exiting) : drain(); }
};

const bool loading_thread_is_watched = (watch_thread(), true);

}  // namespace

<<<<<<< HEAD
=======
std::string_view environment(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
}

std::uint64_t process_id() { return getpid(); }

>>>>>>> c9bf0d6 (wip)
void watch_thread() { thread_local const ThreadWatch watch; }

void watch_process(void (*drain)() noexcept) {
    if (drain_queues.exchange(drain) == nullptr) {
        pthread_atfork(nullptr, nullptr, [] { stage = Stage::forked; });
    }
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
