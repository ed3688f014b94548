#pragma once

#include <clave/tune_kernel.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace clave::detail {

/// Every combination, in the order to try them; those of one build are neighbours. Refuses options that
/// cannot be meant. `path` is empty for source that came from no file.
std::vector<KernelCandidate> list_candidates(std::string_view text, const std::string& path,
                                             const KernelTuneOptions& options);

}  // namespace clave::detail
