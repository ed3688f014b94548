#pragma once

// The steps that `eval` shares with its forms for files and for many ranks.

#include <clave/eval.hpp>

#include "evaluate/evaluate.hpp"
#include "runtime/kernel_log.hpp"

namespace clave::detail {

/// While it lives, the kernels and schedules that this thread runs are listed where the options ask.
class EvalLog {
public:
    explicit EvalLog(const EvalOptions& options) : kernels_(options.kernels), schedules_(options.schedule) {}

private:
    KernelLog kernels_;
    ScheduleLog schedules_;
};

/// The device that `eval` uses.
Device choose_device(const std::vector<Binding>& bindings, const std::vector<SparseBinding>& sparse,
                     const EvalOptions& options);

/// A result as an array, also if it is a plain number.
AnyExpr on_device(const AnyExpr& value, const Device& device, const EvalOptions& options);

}  // namespace clave::detail
