#include "doctor/child.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <optional>
#include <sstream>
#include <system_error>
#include <thread>

namespace clave::cli {
namespace {

constexpr std::size_t output_kept = 1000;

void require(bool done, const char* action) {
    if (!done) throw std::system_error(errno, std::generic_category(), action);
}

/// Carries text from the child to the parent, whose reads never block.
class Pipe {
public:
    Pipe() {
        require(pipe(ends_.data()) == 0, "cannot open a pipe");
        fcntl(ends_[0], F_SETFL, O_NONBLOCK);
    }
    Pipe(const Pipe&) = delete;
    Pipe& operator=(const Pipe&) = delete;
    ~Pipe() {
        for (const int end : ends_) close(end);
    }

    void replace(int descriptor) const { dup2(ends_[1], descriptor); }

    void send(std::string_view text) const {
        while (!text.empty()) {
            const ssize_t count = write(ends_[1], text.data(), text.size());
            if (count < 0 && errno != EINTR) return;
            if (count > 0) text.remove_prefix(count);
        }
    }

    /// One pipeful at most, so that a child which prints without end cannot outlast its time limit.
    std::string receive() const {
        std::string text(1 << 16, '\0');
        const ssize_t count = read(ends_[0], text.data(), text.size());
        text.resize(count > 0 ? count : 0);
        return text;
    }

private:
    std::array<int, 2> ends_{};
};

/// The answer is the failure, which may be empty, and then the fields, each ended by a null.
[[noreturn]] void serve(const std::function<Fields()>& job, const Pipe& answer, const Pipe& output) noexcept {
    const rlimit no_core_file{};
    setrlimit(RLIMIT_CORE, &no_core_file);
    output.replace(STDOUT_FILENO);
    output.replace(STDERR_FILENO);
    std::string text(1, '\0');
    try {
        for (const std::string& field : job()) text += field + '\0';
    } catch (const std::exception& error) {
        text.insert(0, error.what());
    }
    answer.send(text);
    _exit(0);  // the exit handlers are the parent's
}

/// The child's status, or nothing if it outlives the limit. The end of a pipe would not tell, since a program
/// that the driver started may hold it open.
std::optional<int> await(pid_t child, Seconds limit, const std::function<void()>& collect) {
    const auto start = std::chrono::steady_clock::now();
    for (;;) {
        int status = 0;
        const bool ended = waitpid(child, &status, WNOHANG) == child;
        collect();
        if (ended) return status;
        if (std::chrono::steady_clock::now() - start > limit) return std::nullopt;
        std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
}

}  // namespace

Outcome run_in_child(Seconds limit, const std::function<Fields()>& job) {
    // If it is inherited as ignored, there is no status to wait for.
    static_cast<void>(std::signal(SIGCHLD, SIG_DFL));
    require(std::fflush(stdout) == 0, "cannot write the results");
    const Pipe answer;
    const Pipe output;
    const pid_t child = fork();
    require(child >= 0, "cannot start a process");
    if (child == 0) serve(job, answer, output);

    Outcome outcome;
    std::string text;
    const auto collect = [&] {
        text += answer.receive();
        outcome.output += output.receive();
        if (outcome.output.size() > output_kept) outcome.output.erase(0, outcome.output.size() - output_kept);
    };
    const std::optional<int> status = await(child, limit, collect);
    if (!status) {
        kill(child, SIGKILL);
        await(child, Seconds(1), collect);  // a process stuck in a GPU's kernel module may never die
        outcome.failure = fmt::format("no answer in {} s", limit.count());
    } else if (WIFSIGNALED(*status)) {
        outcome.failure = fmt::format("crashed ({})", strsignal(WTERMSIG(*status)));
    } else if (text.empty()) {
        outcome.failure = fmt::format("exited with status {}", WEXITSTATUS(*status));
    } else {
        std::istringstream stream(text);
        std::getline(stream, outcome.failure, '\0');
        for (std::string field; std::getline(stream, field, '\0');) outcome.fields.push_back(field);
    }
    return outcome;
}

}  // namespace clave::cli
