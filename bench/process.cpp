#include "process.hpp"

#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>
#include <utility>

namespace bench {
namespace {

// A copy from before main: the Khronos loader cuts OCL_ICD_FILENAMES short where it stands.
const std::vector<std::string> first_environment = [] {
    std::vector<std::string> copy;
    for (char** entry = environ; *entry != nullptr; ++entry) copy.emplace_back(*entry);
    return copy;
}();

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
    std::vector<char*> pointers(texts.size() + 1);
    for (std::size_t i = 0; i < texts.size(); ++i) pointers[i] = texts[i].data();
    return pointers;
}

}  // namespace

Process::Process(std::vector<std::string> command) {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
        throw std::system_error(errno, std::generic_category(), "socketpair");
    }
    std::vector<std::string> environment = first_environment;
    const std::vector<char*> words = pointers_to(command);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    if (posix_spawnp(&id_, words[0], &actions, nullptr, words.data(), pointers_to(environment).data()) != 0)
        id_ = -1;
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    socket_ = ends[0];
}

std::string Process::ask(const std::string& line) {
    const std::string request = line + '\n';
    if (send(socket_, request.data(), request.size(), MSG_NOSIGNAL) < 0) return {};
    return read_line();
}

std::string Process::read_line() const {
    std::string answer;
    for (char c = 0; read(socket_, &c, 1) == 1 && c != '\n';) answer += c;
    return answer;
}

bool Process::wait() {
    if (socket_ >= 0) close(std::exchange(socket_, -1));
    int status = -1;
    if (id_ > 0) waitpid(std::exchange(id_, -1), &status, 0);
    return status == 0;
}

}  // namespace bench
