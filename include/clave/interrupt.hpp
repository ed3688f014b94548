#pragma once

#include <clave/export.hpp>

namespace clave {

/// While it lives, this thread's long waits, loads and saves call `check` about 20 times a second, and a save
/// does so once more before it replaces a file. An exception from `check` ends the call and passes to its
/// caller. Work that is already queued still runs.
class CLAVE_API InterruptScope {
public:
    /// `check` must not call Clave. A null one turns an outer scope off. If this thread's earlier scopes
    /// filled a queue, the wait for room happens here, and can throw.
    explicit InterruptScope(void (*check)());
    InterruptScope(const InterruptScope&) = delete;
    InterruptScope& operator=(const InterruptScope&) = delete;
    ~InterruptScope();

private:
    void (*outer_)();
};

}  // namespace clave
