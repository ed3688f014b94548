#pragma once

#include "tuning/rows.hpp"

#include <utility>

namespace clave::detail {

class Context;

/// One tuning of a device.
struct Tuned {
    const Context* context;
    Tuning tuning;
};

/// While it lives, this thread's `Context::tuning` and `Context::builtin` follow this tuning. An operation
/// opens one around both its planning and its launches.
class TuningScope {
public:
    explicit TuningScope(Tuned& tuned) : outer_(std::exchange(current, &tuned)) {}
    TuningScope(const TuningScope&) = delete;
    TuningScope& operator=(const TuningScope&) = delete;
    ~TuningScope() { current = outer_; }

    static inline thread_local Tuned* current = nullptr;

private:
    Tuned* outer_;
};

/// While it lives, one family takes this tuning at every size, on this thread alone: a candidate may be
/// wrong.
class TuningTrial {
public:
    TuningTrial(const Family& tried, Tuned& candidate)
        : family(tried), tuned(candidate), outer_(std::exchange(current, this)) {}
    TuningTrial(const TuningTrial&) = delete;
    TuningTrial& operator=(const TuningTrial&) = delete;
    ~TuningTrial() { current = outer_; }

    static inline thread_local const TuningTrial* current = nullptr;
    const Family& family;
    Tuned& tuned;

private:
    const TuningTrial* outer_;
};

}  // namespace clave::detail
