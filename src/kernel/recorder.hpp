#pragma once

#include <clave/arg.hpp>

#include "kernel/source.hpp"

#include <functional>
#include <memory>
#include <span>
#include <string>

namespace clave::detail {

struct UserKernel;

/// Saves one kernel's launches. `src/capture` implements it, since that takes the file formats.
class Recorder {
public:
    virtual ~Recorder() = default;

    /// Call with the launch's lock, once the arguments have passed their checks. Saves the inputs and gives
    /// what saves the outputs, or nothing if this launch is not wanted.
    virtual std::function<void()> record(UserKernel& kernel, std::span<const Arg> args) = 0;
};

/// Null unless CLAVE_CAPTURE asks for this kernel.
std::unique_ptr<Recorder> make_recorder(const Device& device, const Source& source,
                                        const std::string& kernel);

}  // namespace clave::detail
