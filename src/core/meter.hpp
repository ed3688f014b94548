#pragma once

#include <clave/observer.hpp>

#include "core/interrupt.hpp"

#include <cstdint>
#include <string>

namespace clave::detail {

/// One task's line to an observer, if there is one.
struct Meter {
    Observer* observer = nullptr;
    std::string task{};
    std::uint64_t total = 0;

    void report(std::uint64_t done) const {
        poll_interrupt();
        if (observer != nullptr) observer->progress(task, done, total);
    }
};

}  // namespace clave::detail
