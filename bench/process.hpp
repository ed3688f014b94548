#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

namespace bench {

/// A child process that is spoken to in lines. No shell is involved.
class Process {
public:
    explicit Process(std::vector<std::string> command);
    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;
    ~Process() { wait(); }

    /// The answering line; empty if the child has ended.
    std::string ask(const std::string& line);
    std::string read_line() const;
    /// Ends its input and waits. True if it ran and succeeded.
    bool wait();

private:
    pid_t id_ = -1;
    int socket_ = -1;
};

}  // namespace bench
