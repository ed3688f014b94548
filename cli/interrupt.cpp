#include "commands.hpp"

#include <chrono>
#include <csignal>
#include <cstdlib>
#include <thread>

namespace clave::cli {
namespace {

std::atomic<bool> interrupted = false;

#ifdef _WIN32

// The handler is reset before it runs, so a second Ctrl-C has its usual effect.
void watch_for_interrupt() {
    static_cast<void>(std::signal(SIGINT, [](int /*signal*/) { interrupted = true; }));
}

#else

// A handler would not do: PoCL's LLVM puts its own in front, which deletes the files of a running build, and
// the terminal would also kill the linker that PoCL starts. Threads and children inherit a blocked signal.
void watch_for_interrupt() {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    std::thread([signals] {
        using Clock = std::chrono::steady_clock;
        int signal = 0;
        sigwait(&signals, &signal);
        interrupted = true;
        // Wrappers such as `timeout` pass one interrupt on twice.
        const auto echo_ends = Clock::now() + std::chrono::milliseconds(200);
        do {
            sigwait(&signals, &signal);
        } while (Clock::now() < echo_ends);
        std::_Exit(128 + SIGINT);
    }).detach();
}

#endif

}  // namespace

const std::atomic<bool>& catch_interrupt() {
    [[maybe_unused]] static const bool watching = (watch_for_interrupt(), true);
    return interrupted;
}

}  // namespace clave::cli
