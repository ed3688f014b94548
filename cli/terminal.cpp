#include "terminal.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <string>
#include <utility>

namespace clave::cli {
namespace {

bool bar_is_shown = false;
bool is_silent = false;

class Terminal : public Observer {
public:
    void warn(std::string_view message) override {
        clear_progress();
        if (!is_silent) fmt::print(stderr, "clave: warning: {}\n", message);
    }

    void progress(std::string_view task, std::uint64_t done, std::uint64_t total) override {
        if (!is_terminal_ || is_silent) return;
        const auto now = std::chrono::steady_clock::now();
        if (done == total && total != 0) {
            started_ = false;
            return clear_progress();
        }
        // A task that ends in the blink of an eye needs no bar.
        if (!std::exchange(started_, true)) next_ = now + std::chrono::milliseconds(250);
        if (now < next_) return;
        next_ = now + std::chrono::milliseconds(100);
        draw(task, done, total);
    }

private:
    static void draw(std::string_view task, std::uint64_t done, std::uint64_t total) {
        constexpr std::size_t bar = 24;
        const double share =
            total == 0 ? 0 : std::min(1.0, static_cast<double>(done) / static_cast<double>(total));
        std::string line = total == 0 ? fmt::format("{} MB ", done / 1000000)
                                      : fmt::format("[{:{}}] {:3.0f}% ",
                                                    std::string(static_cast<std::size_t>(share * bar), '#'),
                                                    bar, 100 * share);
        for (const char c : task) line += static_cast<unsigned char>(c) < ' ' ? ' ' : c;
        // A line that wrapped could not be drawn over.
        winsize size{};
        const std::size_t columns =
            ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col != 0 ? size.ws_col : 80;
        fmt::print(stderr, "\r{:.{}}\x1b[K", line, columns - 1);
        bar_is_shown = true;
    }

    bool is_terminal_ = isatty(STDERR_FILENO) != 0;
    bool started_ = false;
    std::chrono::steady_clock::time_point next_;
};

}  // namespace

Observer& terminal() {
    static Terminal instance;
    return instance;
}

void clear_progress() noexcept {
    if (std::exchange(bar_is_shown, false)) static_cast<void>(std::fputs("\r\x1b[K", stderr));
}

void show_error(const char* message) noexcept {
    clear_progress();
    if (!is_silent) static_cast<void>(std::fprintf(stderr, "clave: %s\n", message));
}

void silence_terminal() { is_silent = true; }

}  // namespace clave::cli
