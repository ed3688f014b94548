// `clave` does not link MPI, so that it starts on machines that have none. Its twin `clave-mpi` does.

#include "commands.hpp"

#include <clave/error.hpp>

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <system_error>

namespace clave::cli {

void run_eval_on_ranks(const std::string& /*selector*/, const EvalRequest& /*request*/, char** argv) {
    const auto twin = std::filesystem::read_symlink("/proc/self/exe").replace_filename("clave-mpi");
    execv(twin.c_str(), argv);
    throw UsageError(fmt::format(
        "--mpi cannot start '{}': {}. It is part of a build from source on a machine that has MPI",
        twin.string(), std::generic_category().message(errno)));
}

}  // namespace clave::cli
