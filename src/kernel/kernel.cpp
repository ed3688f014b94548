// The checked launch.

#include <clave/kernel.hpp>

#include "array/storage.hpp"
#include "core/access.hpp"
#include "core/fail.hpp"
#include "kernel/argument_check.hpp"
#include "kernel/range.hpp"
#include "kernel/windows.hpp"

namespace clave {
namespace detail {
namespace {

UserKernel& require_kernel(const std::shared_ptr<UserKernel>& kernel) {
    if (!kernel) fail("the Kernel is default-constructed or moved from; get one from Program::kernel");
    return *kernel;
}

bool may_write(const Parameter& parameter, const ArgData& arg) {
    return arg.kind == ArgData::Kind::array && !parameter.is_const && !arg.only_read && arg.array.size() != 0;
}

cl_mem pointer_for(const ArgumentCheck& check, const Parameter& parameter, const ArgData& arg,
                   Windows& windows) {
    check.array();
    if (arg.array.size() == 0) return nullptr;
    Storage& storage = *Access::storage(arg.array);
    const Use use = may_write(parameter, arg) ? Use::write : Use::read;
    cl_mem buffer = nullptr;
    try {
        buffer = storage.buffer("it cannot be used", use);
    } catch (const UsageError& mapped) {
        check.refuse(mapped.what());
    }
    // The limit on constant memory applies to the whole buffer, however little of it is viewed.
    const bool too_large = parameter.kind == ParameterKind::constant &&
                           storage.capacity() > storage.context().info().constant_memory;
    if (Access::layout(arg.array).offset == 0 && !too_large) return buffer;
    return windows.open(buffer, byte_range(arg.array), use);
}

void set_arguments(Launch& launch, const UserKernel& kernel, std::span<const Arg> args, Windows& windows) {
    std::uint64_t local_bytes = kernel.signature.local_bytes;
    for (std::size_t i = 0; i < args.size(); ++i) {
        const Parameter& parameter = kernel.signature.parameters[i];
        const ArgData& arg = Access::data(args[i]);
        const ArgumentCheck check(kernel, i, arg);
        if (parameter.kind == ParameterKind::global || parameter.kind == ParameterKind::constant) {
            launch.arg(pointer_for(check, parameter, arg, windows));
        } else if (parameter.kind == ParameterKind::local) {
            const std::uint64_t bytes = check.local_bytes(local_bytes);
            local_bytes += bytes;
            launch.bytes(nullptr, bytes);
        } else if (parameter.kind != ParameterKind::value) {
            check.refuse("Clave cannot pass images or samplers");
        } else if (parameter.has_dtype && parameter.dtype.is_number()) {
            launch.bytes(check.number().data(), parameter.dtype.size());
        } else {
            check.value();
            launch.bytes(arg.value.data(), arg.value.size());
        }
    }
}

/// A write through one pointer would not show through the other, if one of them points at a copy.
void refuse_split_aliases(const UserKernel& kernel, std::span<const Arg> args, const Windows& windows) {
    for (std::size_t i = 0; i < args.size(); ++i) {
        const ArgData& arg = Access::data(args[i]);
        if (arg.array.size() == 0) continue;
        const Use use = may_write(kernel.signature.parameters[i], arg) ? Use::write : Use::read;
        if (windows.copy_conflicts(Access::storage(arg.array)->buffer("launch", use), byte_range(arg.array),
                                   use)) {
            ArgumentCheck(kernel, i, arg)
                .refuse(
                    "it overlaps a view that the device cannot point into, which travels as a copy, and one "
                    "of the two is written; clone() the one that is read, or pass the whole array and an "
                    "index");
        }
    }
}

}  // namespace
}  // namespace detail

const std::string& Kernel::name() const { return detail::require_kernel(kernel_).native.name(); }

const std::vector<Parameter>& Kernel::parameters() const {
    return detail::require_kernel(kernel_).signature.parameters;
}

void Kernel::launch(const Range& range, std::span<const Arg> args) const {
    using namespace detail;
    UserKernel& kernel = require_kernel(kernel_);
    const Signature& signature = kernel.signature;
    const DeviceInfo& device = kernel.context.info();
    if (args.size() != signature.parameters.size()) refuse_count(kernel, args.size());
    if (signature.local_bytes > device.local_memory) {
        fail("{}: it declares {} bytes of local memory, and {} has {}", name(), signature.local_bytes,
             device.name, device.local_memory);
    }
    const RangeData resolved = resolve_range(Access::data(range), name(), signature, device);

    Windows windows(kernel.context);
    Launch launch(kernel.native);
    set_arguments(launch, kernel, args, windows);
    if (windows.has_copies()) refuse_split_aliases(kernel, args, windows);
    if (is_empty(resolved)) return;
    launch.run(resolved);
    windows.write_back();
    for (std::size_t i = 0; i < args.size(); ++i) {
        const ArgData& arg = Access::data(args[i]);
        if (may_write(signature.parameters[i], arg)) mark_written(arg.array);
    }
}

}  // namespace clave
