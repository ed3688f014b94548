#include "core/interrupt.hpp"

#include <chrono>
#include <utility>

namespace clave::detail {
namespace {

thread_local struct {
    InterruptCheck check = nullptr;
    std::chrono::steady_clock::time_point due{};  ///< zero until a scope's first poll
    bool is_postponed = false;
} interrupts;

}  // namespace

InterruptCheck exchange_interrupt_check(InterruptCheck check) noexcept {
    auto& own = interrupts;
    if (check != nullptr) own.due = {};
    return std::exchange(own.check, check);
}

bool is_interruptible() noexcept { return interrupts.check != nullptr; }

void postpone_interrupts(bool postpones) noexcept { interrupts.is_postponed = postpones; }

void poll_interrupt() {
    auto& own = interrupts;
    if (own.check == nullptr || own.is_postponed) return;
    const auto now = std::chrono::steady_clock::now();
    if (now < own.due) return;
    // The first poll only starts the clock, so that a short call never pays for a check.
    const bool is_first = own.due == decltype(own.due)();
    own.due = now + std::chrono::milliseconds(50);
    if (!is_first) own.check();
}

void check_interrupt() {
    if (interrupts.check != nullptr && !interrupts.is_postponed) interrupts.check();
}

}  // namespace clave::detail
