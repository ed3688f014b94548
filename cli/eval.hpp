#pragma once

// The steps that `clave eval` shares with its form for many ranks.

#include "commands.hpp"

#include <clave/eval_files.hpp>

namespace clave::cli {

/// What the names stand for. No .npy file has been read yet.
struct EvalInputs {
    std::vector<FileBinding> files;
    FileEvalOptions options;
};

/// With --explain, the kernels will be added to `kernels`.
EvalInputs read_inputs(const Device& device, const EvalRequest& request, std::vector<std::string>& kernels);

/// Prints the kernels and the result, where the request asks for them.
void show_outcome(const EvalRequest& request, const std::vector<std::string>& kernels,
                  const AnyArray& result);

}  // namespace clave::cli
