#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <vector>

namespace clave::cli {

using Seconds = std::chrono::duration<double>;
using Fields = std::vector<std::string>;

/// What came of a job in a child process.
struct Outcome {
    Fields fields;        ///< what the job returned
    std::string failure;  ///< empty if it returned; else its exception's message, or how the process ended
    std::string output;   ///< the end of what the process printed
};

/// Runs a job in a child process, so that a driver which aborts or hangs costs only that job. Drivers do not
/// survive a fork, so the calling process must never have loaded one.
Outcome run_in_child(Seconds limit, const std::function<Fields()>& job);

}  // namespace clave::cli
