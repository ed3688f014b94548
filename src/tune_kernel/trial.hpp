#pragma once

#include <clave/tune_kernel.hpp>

#include "kernel/user_kernel.hpp"

#include <string>
#include <utility>
#include <vector>

namespace clave::detail {

/// Copies of arrays and images, by their parameters' names.
using Outputs = std::vector<KernelCall::Expected>;

/// How the first of the expected arrays to differ does so; empty if none does.
std::string first_difference(const Outputs& results, const Outputs& expected, const Tolerance& tolerance);

/// The runs of one candidate. Each starts from the same inputs, and they are put back at the end.
class Trial {
public:
    Trial(Kernel kernel, KernelCall call, const KernelCandidate& candidate);
    Trial(const Trial&) = delete;
    Trial& operator=(const Trial&) = delete;
    ~Trial();

    const Outputs& expected() const { return call_.expected; }
    /// Runs between guards, so that a stray write is an error and spoils nothing.
    void run_guarded(UserKernel& kernel);
    /// Runs, and gives the seconds.
    double time();
    /// What the last run left in the arguments that have an expected value, or else in all it may write.
    Outputs outputs() const;

private:
    AnyView copy_of(std::size_t index) const;
    void restore();

    Kernel kernel_;
    KernelCall call_;
    std::vector<std::pair<std::size_t, AnyView>> inputs_;  ///< of the parameters that may be written
    bool is_spoiled_ = false;
};

}  // namespace clave::detail
