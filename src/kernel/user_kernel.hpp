#pragma once

#include <clave/device.hpp>

#include "kernel/recorder.hpp"
#include "kernel/signature.hpp"
#include "runtime/launch.hpp"

#include <memory>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

namespace clave::detail {

/// What a `Kernel` is a handle on.
struct UserKernel {
    UserKernel(Device owner, std::shared_ptr<const Source> text, cl_program program, Signature facts)
        : device(std::move(owner)),
          context(context_of(device, "build")),
          source(std::move(text)),
          signature(std::move(facts)),
          native(context, program, signature.name),
          recorder(make_recorder(device, *source, signature.name)),
          agreed_fields(signature.parameters.size()),
          described_(signature.parameters.size()) {}

    /// A parameter's type, with a struct's fields where they can be found. That takes a build, so it waits
    /// until someone asks. A struct that macros declare is searched for the names in `hint`.
    DType described_type(std::size_t index, DType hint = {});

    Device device;
    Context& context;
    std::shared_ptr<const Source> source;
    Signature signature;
    NativeKernel native;
    std::unique_ptr<Recorder> recorder;  ///< null unless its launches are captured

    // These are guarded by the launch's lock.
    std::vector<std::uint16_t> agreed_fields;  ///< of the last struct that each parameter was checked against
    RangeData last_asked;
    RangeData last_resolved;

private:
    std::mutex mutex_;
    std::vector<std::optional<DType>> described_;
};

/// What `Program::kernel` gives a handle on.
std::shared_ptr<UserKernel> find_kernel(const Program& program, std::string_view name);

/// Launches as in check mode, whether or not that is on.
void launch_guarded(UserKernel& kernel, const Range& range, std::span<const Arg> args);

}  // namespace clave::detail
