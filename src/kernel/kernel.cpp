// The checked launch.

#include <clave/kernel.hpp>

#include "array/storage.hpp"
#include "core/access.hpp"
#include "core/fail.hpp"
#include "kernel/argument_check.hpp"
#include "kernel/buffer_slices.hpp"
#include "kernel/check_mode.hpp"
#include "kernel/declared_types.hpp"
#include "kernel/range.hpp"

namespace clave {
namespace detail {
namespace {

UserKernel& require_kernel(const std::shared_ptr<UserKernel>& kernel) {
    if (!kernel) fail("the Kernel is default-constructed or moved from; get one from Program::kernel");
    return *kernel;
}

/// No other thread may use an array that this launch writes.
bool writes_to(const UserKernel& kernel, std::span<const Arg> args, const Storage& storage) {
    for (std::size_t i = 0; i < args.size(); ++i) {
        const ArgData& arg = Access::data(args[i]);
        if (may_write(kernel.signature.parameters[i], arg) && Access::storage(arg.array).get() == &storage)
            return true;
    }
    return false;
}

cl_mem pointer_for(const ArgumentCheck& check, const UserKernel& kernel, std::span<const Arg> args,
                   std::size_t index, BufferSlices& slices) {
    const Parameter& parameter = kernel.signature.parameters[index];
    const ArgData& arg = Access::data(args[index]);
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
    return slices.open(buffer, byte_range(arg.array), use, !writes_to(kernel, args, storage));
}

/// What a kernel reads from an image that it also writes is undefined.
void refuse_image_aliases(const UserKernel& kernel, std::span<const Arg> args, std::size_t index,
                          const ArgumentCheck& check) {
    const auto& parameters = kernel.signature.parameters;
    for (std::size_t i = 0; i < index; ++i) {
        if (Access::image(Access::data(args[i]).image) == Access::image(Access::data(args[index]).image) &&
            !(parameters[i].is_const && parameters[index].is_const)) {
            check.refuse(
                fmt::format("it is also passed as '{}', and an image that is written can be passed only once",
                            parameters[i].name));
        }
    }
}

void set_arguments(Launch& launch, UserKernel& kernel, std::span<const Arg> args, BufferSlices& slices) {
    std::uint64_t local_bytes = kernel.signature.resources.local_bytes;
    for (std::size_t i = 0; i < args.size(); ++i) {
        const Parameter& parameter = kernel.signature.parameters[i];
        const ArgData& arg = Access::data(args[i]);
        const ArgumentCheck check(kernel, i, arg);
        if (parameter.kind == ParameterKind::global || parameter.kind == ParameterKind::constant) {
            launch.arg(pointer_for(check, kernel, args, i, slices));
        } else if (parameter.kind == ParameterKind::local) {
            const std::uint64_t bytes = check.local_bytes(local_bytes);
            local_bytes += bytes;
            launch.bytes(nullptr, bytes);
        } else if (parameter.kind == ParameterKind::image) {
            launch.arg(check.image(args));
            refuse_image_aliases(kernel, args, i, check);
        } else if (parameter.kind == ParameterKind::sampler) {
            launch.arg(check.sampler());
        } else if (parameter.has_dtype && parameter.dtype.is_number()) {
            launch.bytes(check.number().data(), parameter.dtype.size());
        } else {
            check.value();
            launch.bytes(arg.value.data(), arg.value.size());
        }
    }
}

/// A write through one pointer would not show through the other, if one of them points at a copy.
void refuse_split_aliases(UserKernel& kernel, std::span<const Arg> args, const BufferSlices& slices) {
    for (std::size_t i = 0; i < args.size(); ++i) {
        const ArgData& arg = Access::data(args[i]);
        if (arg.array.size() == 0) continue;
        const Use use = may_write(kernel.signature.parameters[i], arg) ? Use::write : Use::read;
        if (slices.copy_conflicts(Access::storage(arg.array)->buffer("launch", use), byte_range(arg.array),
                                  use)) {
            ArgumentCheck(kernel, i, arg)
                .refuse(
                    "it overlaps a view that the device cannot point into, which travels as a copy, and one "
                    "of the two is written; clone() the one that is read, or pass the whole array and an "
                    "index");
        }
    }
}

/// An estimate of what a user's kernel reads and writes: each array once. It is 0 where there are so few
/// work-items that they may touch only a part, and with an image.
std::uint64_t launch_bytes(const RangeData& range, std::span<const Arg> args) {
    constexpr std::uint64_t widest_vector = 16;
    std::uint64_t bytes = 0;
    for (const Arg& each : args) {
        const ArgData& arg = Access::data(each);
        if (arg.kind == ArgData::Kind::image || arg.array.size() > widest_vector * volume(range.global))
            return 0;
        bytes += arg.array.size() * arg.array.dtype().size();
    }
    return bytes;
}

void prepare_arrays(const UserKernel& kernel, std::span<const Arg> args) {
    const Signature& signature = kernel.signature;
    if (args.size() != signature.parameters.size()) refuse_count(kernel, args.size());
    for (std::size_t i = 0; i < args.size(); ++i) {
        const ArgData& arg = Access::data(args[i]);
        if (arg.array.size() == 0) continue;
        const bool writes = may_write(signature.parameters[i], arg) && arg.array.is_writable();
        writes ? begin_write(arg.array, signature.name) : storage_of(arg.array, signature.name);
    }
}

/// Each replay makes the whole launch again, so that its checks, check mode and capture apply to it.
void record(Recording& recording, const Kernel& handle, const UserKernel& kernel, const Range& range,
            std::span<const Arg> args) {
    prepare_arrays(kernel, args);
    std::vector<Arg> rest(args.begin(), args.end());
    std::vector<AnyView> views;
    std::vector<Number> numbers;
    for (std::size_t i = 0; i < rest.size(); ++i) {
        ArgData& arg = Access::data(rest[i]);
        if (arg.kind == ArgData::Kind::number) numbers.push_back(arg.number);
        if (arg.kind != ArgData::Kind::array) continue;
        const bool is_read = arg.array.size() != 0 && !may_write(kernel.signature.parameters[i], arg);
        views.push_back(is_read ? arg.array.as_const() : arg.array);
        arg.array = {};
    }
    recording.repeat(std::move(views), std::move(numbers), [handle, range, rest](auto arrays, auto values) {
        std::vector<Arg> all = rest;
        auto array = arrays.begin();
        auto value = values.begin();
        for (Arg& each : all) {
            ArgData& arg = Access::data(each);
            if (arg.kind == ArgData::Kind::number) arg.number = *value++;
            if (arg.kind == ArgData::Kind::array) arg.array = *array++;
        }
        handle.launch(range, all);
    });
}

void run(UserKernel& kernel, const RangeData& range, std::span<const Arg> args, double* seconds,
         bool guarded = false) {
    Recording::forbid("timing a kernel");
    const Signature& signature = kernel.signature;
    const DeviceInfo& device = kernel.context.info();
    if (signature.resources.local_bytes > device.local_memory) {
        fail("{}: it declares {} bytes of local memory, and {} has {}", signature.name,
             signature.resources.local_bytes, device.name, device.local_memory);
    }

    const std::vector<Arg> declared = in_declared_types(kernel, args);
    if (!declared.empty()) args = declared;
    prepare_arrays(kernel, args);
    Launch launch(kernel.native);
    BufferSlices slices(kernel.context);  // closed before another thread can set the kernel's arguments
    if (range != kernel.last_asked) {
        kernel.last_resolved = resolve_range(range, signature.name, signature, device);
        kernel.last_asked = range;
    }
    set_arguments(launch, kernel, args, slices);
    if (slices.has_copies()) refuse_split_aliases(kernel, args, slices);
    if (is_empty(range)) return;
    launch.describe([&] { return Work{signature.name, launch_bytes(range, args)}; });
    const auto record_outputs = kernel.recorder ? kernel.recorder->record(kernel, args) : nullptr;
    if (guarded || kernel.context.checks()) {
        run_guarded(kernel, launch, kernel.last_resolved, args, seconds);
    } else {
        launch.run(kernel.last_resolved, seconds);
        slices.write_back();
    }
    if (record_outputs) record_outputs();
}

}  // namespace

void launch_guarded(UserKernel& kernel, const Range& range, std::span<const Arg> args) {
    run(kernel, Access::data(range), args, nullptr, true);
}

}  // namespace detail

using detail::require_kernel;
using detail::run;

const std::string& Kernel::name() const { return require_kernel(kernel_).signature.name; }

const std::vector<Parameter>& Kernel::parameters() const {
    return require_kernel(kernel_).signature.parameters;
}

const KernelResources& Kernel::resources() const { return require_kernel(kernel_).signature.resources; }

DType Kernel::described_type(Index parameter) const {
    const auto index = static_cast<std::size_t>(parameter.value());
    if (index >= parameters().size()) {
        detail::fail("{}: it has {} parameters, so there is none at index {}", name(), parameters().size(),
                     parameter.value());
    }
    return kernel_->described_type(index);
}

void Kernel::launch(const Range& range, std::span<const Arg> args) const {
    if (detail::Recording* recording = detail::Recording::current())
        return detail::record(*recording, *this, require_kernel(kernel_), range, args);
    run(require_kernel(kernel_), detail::Access::data(range), args, nullptr);
}

double Kernel::time(const Range& range, std::span<const Arg> args) const {
    require_kernel(kernel_).context.queue().require_profiling(name());
    double seconds = 0;
    run(*kernel_, detail::Access::data(range), args, &seconds);
    return seconds;
}

}  // namespace clave
