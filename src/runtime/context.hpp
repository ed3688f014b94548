#pragma once

#include <clave/device.hpp>
#include <clave/dtype.hpp>

#include "runtime/discovery.hpp"
#include "runtime/launch.hpp"
#include "runtime/pool.hpp"
#include "runtime/queue.hpp"
#include "tuning/tuning.hpp"

#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <string_view>

namespace clave::detail {

/// An opened device: its OpenCL context, queue, memory pool and built-in kernels.
class Context {
public:
    explicit Context(const FoundDevice& found);

    const DeviceInfo& info() const { return info_; }
    const Tuning& tuning() const { return tuning_; }
    cl_context handle() const { return handle_.get(); }
    cl_device_id device() const { return device_; }
    Queue& queue() { return queue_; }
    Pool& pool() { return pool_; }
    bool has_exact_division() const { return exact_division_; }
    /// Whether a sub-buffer can start at this byte.
    bool allows_sub_buffer(std::uint64_t offset) const {
        return sub_buffer_alignment_ != 0 && offset % sub_buffer_alignment_ == 0;
    }

    /// Refuses doubles on a device without them, before its compiler does so less clearly.
    void require_support(std::string_view operation, DType dtype) const;

    /// The built-in kernel for a key, compiled from `source()` on first use.
    NativeKernel& builtin(std::string_view key, const char* name, const std::function<std::string()>& source);
    std::size_t builtin_count() const;

private:
    struct Builtin {
        std::mutex building;
        std::unique_ptr<NativeKernel> kernel;
    };

    DeviceInfo info_;
    Tuning tuning_;
    cl_device_id device_;
    bool exact_division_;
    std::uint64_t sub_buffer_alignment_;
    ContextHandle handle_;
    Queue queue_;
    Pool pool_;
    mutable std::mutex mutex_;
    std::map<std::string, Builtin, std::less<>> builtins_;
};

/// Refuses a default-constructed handle, naming the operation.
Context& context_of(const Device& device, std::string_view operation);

/// Refuses two different devices.
void require_same_device(std::string_view operation, const Device& a, const Device& b);

}  // namespace clave::detail
