#pragma once

#include <clave/export.hpp>

#include <cstdint>
#include <string_view>

namespace clave {

/// Hears from a long call, since the library never prints. Its functions are called one at a time, though not
/// always on the caller's thread. An exception from one ends the call, and passes to its caller.
class CLAVE_API Observer {
public:
    virtual ~Observer() = default;

    /// Something that did not stop the call, and that its user should know.
    virtual void warn(std::string_view /*message*/) {}
    /// `total` is 0 while it is unknown. A task's last report has `done` equal to `total`.
    virtual void progress(std::string_view /*task*/, std::uint64_t /*done*/, std::uint64_t /*total*/) {}
};

}  // namespace clave
