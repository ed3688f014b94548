#pragma once

#include <clave/tune_kernel.hpp>

#include <span>

namespace clave::cli {

/// The right candidates, fastest first, and then each other with its reason in one line.
void print_ranking(std::span<const KernelCandidate> candidates);

void print_ranking_as_json(const Device& device, std::span<const KernelCandidate> candidates);

}  // namespace clave::cli
