#pragma once

#include "tune_kernel/trial.hpp"

#include <vector>

namespace clave::detail {

/// Finds the wrong candidates where nothing says what is right. Any one of them may be wrong, the first too,
/// so they are grouped by their outputs, and the largest group is taken as right.
class Vote {
public:
    explicit Vote(const KernelTuneOptions& options) : options_(options) {}

    void add(KernelCandidate& candidate, Outputs outputs);
    /// Marks the losers as wrong; in a tie, all.
    void decide();

private:
    struct Group {
        std::vector<KernelCandidate*> members;
        Outputs outputs;      ///< of the first member
        bool is_open = true;  ///< false once its outputs were dropped to save memory
    };

    std::string difference(const Group& group, const Group& from) const;
    void warn(const std::string& message) const;

    const KernelTuneOptions& options_;
    std::vector<Group> groups_;
};

}  // namespace clave::detail
