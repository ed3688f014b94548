#pragma once

// The border between exceptions and statuses.

#include <clave/clave.h>

#include "core/fail.hpp"

#include <cfenv>
#include <cstdint>
#include <string_view>

namespace clave::c_api {

struct HandleError : UsageError {
    using UsageError::UsageError;
};

struct Truncated : UsageError {
    using UsageError::UsageError;
};

using detail::fail;

/// Keeps the message of the exception being handled for this thread, and gives its status.
std::int32_t record_failure(const char* function) noexcept;

/// Pascal turns floating-point traps on, and a driver's threads would inherit them.
class MaskedTraps {
public:
    MaskedTraps() { std::feholdexcept(&callers_); }
    MaskedTraps(const MaskedTraps&) = delete;
    MaskedTraps& operator=(const MaskedTraps&) = delete;
    ~MaskedTraps() { std::fesetenv(&callers_); }

private:
    std::fenv_t callers_{};
};

/// Runs the body of a C function.
std::int32_t guarded(const char* function, const auto& body) noexcept {
    const MaskedTraps masked;
    try {
        body();
        return CLAVE_OK;
    } catch (...) {
        return record_failure(function);
    }
}

/// Sets each result that has a place to zero, and then refuses any that has none.
template <class... T>
void clear_results(T*... results) {
    (static_cast<void>(results != nullptr ? * results = T{} : T{}), ...);
    if (((results == nullptr) || ...)) fail("the pointer for a result is null");
}

/// Runs the body of a C function that has one result.
template <class T>
std::int32_t produce(const char* function, T* result, const auto& body) noexcept {
    return guarded(function, [&] {
        clear_results(result);
        *result = static_cast<T>(body());
    });
}

/// A caller's place for a text result, which is checked and emptied at once.
class TextResult {
public:
    TextResult(char* buffer, std::int32_t capacity, std::int32_t* length);
    /// Throws `Truncated` after storing what fits.
    void set(std::string_view text) const;

private:
    char* buffer_;
    std::int32_t capacity_;
    std::int32_t* length_;
};

}  // namespace clave::c_api
