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

/// What --explain shows.
struct Explanation {
    std::vector<std::string> kernels;
    std::string schedule;
};

/// With --explain, the evaluation will fill `explanation`.
EvalInputs read_inputs(const Device& device, const EvalRequest& request, Explanation& explanation);

/// Prints the explanation and the result, where the request asks for them.
void show_outcome(const EvalRequest& request, const Explanation& explanation, const AnyArray& result);

}  // namespace clave::cli
