#pragma once

#include <clave/device.hpp>
#include <clave/dtype.hpp>

#include "runtime/discovery.hpp"
#include "runtime/kernel_cache.hpp"
#include "runtime/launch.hpp"
#include "runtime/pool.hpp"
#include "runtime/queue.hpp"
#include "runtime/ring.hpp"
#include "runtime/tuned.hpp"

#include <array>
#include <atomic>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace clave::detail {

/// An opened device: its OpenCL context, queue, memory pool and built-in kernels.
class Context {
public:
    explicit Context(const FoundDevice& found);
    /// Works on the user's queue, which it retains.
    Context(const FoundDevice& found, cl_command_queue queue);
    Context(const Context&) = delete;
    Context& operator=(const Context&) = delete;
    ~Context();

    const DeviceInfo& info() const { return info_; }
    /// That of this thread's `TuningScope`, or else the defaults.
    const Tuning& tuning() const { return in_scope() ? TuningScope::current->tuning : defaults_.tuning; }
    /// The tuning for an operation over so many items.
    Tuned& tuned(const Family& family, std::uint64_t items) const;
    /// The defaults with these values instead. It lives as long as the context.
    Tuned& tuned_with(const TuningValues& values);
    /// Makes a row's values, over those shipped for this device, the ones that `tuned` gives from now on.
    void use(TuningRow row);
    cl_context handle() const { return handle_.get(); }
    cl_device_id device() const { return device_; }
    Queue& queue() { return queue_; }
    Pool& pool() { return pool_; }
    const Pool& pool() const { return pool_; }
    PinnedRanges& pinned() { return pinned_; }
    Rings& rings() { return rings_; }
    bool has_exact_division() const { return exact_division_; }
    /// Whether CLAVE_CHECK was set when the device was opened.
    bool checks() const { return checks_; }
    /// Bytes to which the start of a buffer is aligned.
    std::uint64_t alignment() const { return alignment_; }
    /// The major version, or 0 for another driver.
    int pocl_version() const { return pocl_version_; }
    /// NVIDIA's compute capability, such as 90; 0 where kernels take no inline PTX.
    int ptx_level() const { return ptx_level_; }
    /// Whether builds on several threads gain time. PoCL's share one lock, and other drivers are untried.
    bool builds_side_by_side() const;
    /// NVIDIA's driver takes over twice as long to queue a small copy or fill as to queue a kernel.
    bool queues_copies_slowly() const { return is_nvidia_; }
    /// How much local memory a built-in kernel may declare, which on NVIDIA is far more than the device
    /// reports. A `local` argument cannot have it. The first call may compile, so it must not hold the
    /// graph's lock.
    std::uint64_t most_local_bytes();
    /// Whether a sub-buffer can start at this byte. PoCL 7.1 aborts when sub-buffers are released with work
    /// pending, and its tracking of them was rewritten in the time of version 6.
    bool allows_sub_buffer(std::uint64_t offset) const {
        return pocl_version_ < 6 && offset % alignment_ == 0;
    }
    /// NVIDIA's driver crashes if a sub-buffer comes or goes while anything uses its parent.
    bool sub_buffers_need_idle_parent() const { return is_nvidia_; }
    /// Holds a lock only on such a driver.
    std::unique_lock<std::recursive_mutex> sub_buffer_turn() {
        return is_nvidia_ ? std::unique_lock(sub_buffers_) : std::unique_lock<std::recursive_mutex>();
    }

    /// Finishes the queue at the end of the process, without errors.
    void drain() noexcept;
    /// Every call to Oclgrind writes to a variable of its thread, which is the first thing that exit
    /// destroys.
    bool survives_main() const { return info_.platform != "Oclgrind"; }

    /// Refuses doubles on a device without them, before its compiler does so less clearly.
    void require_support(std::string_view operation, DType dtype) const;

    /// The built-in kernel for a key, compiled from `source()` unless it is still kept. A trace calls that
    /// build `title()`, or else `name`.
    KernelPtr builtin(std::string_view key, const char* name, const std::function<std::string()>& source,
                      std::uint64_t most_registers = 0, const std::function<std::string()>& title = {},
                      bool has_user_code = false);
    std::size_t builtin_count() const { return builtins_.size(); }

    /// There are few samplers, so each is made once and kept.
    cl_sampler sampler(bool normalized, cl_addressing_mode addressing, cl_filter_mode filter);

private:
    bool in_scope() const { return TuningScope::current != nullptr && TuningScope::current->context == this; }

    DeviceInfo info_;
    std::string overrides_;
    mutable Tuned defaults_;
    cl_device_id device_;
    bool exact_division_;
    bool checks_;
    int pocl_version_;
    bool is_nvidia_;
    int ptx_level_;
    std::uint64_t alignment_;
    std::atomic<std::uint64_t> most_local_bytes_{0};  ///< 0 until it is asked for
    ContextHandle handle_;
    Queue queue_;
    Pool pool_;
    PinnedRanges pinned_;
    Rings rings_;
    std::recursive_mutex sub_buffers_;
    mutable std::mutex mutex_;
    std::map<TuningValues, Tuned> tunings_;
    /// By family and class of size; null for the defaults.
    std::vector<std::array<std::atomic<Tuned*>, size_class_names.size()>> chosen_;
    KernelCache builtins_;
    std::map<std::tuple<bool, cl_addressing_mode, cl_filter_mode>, SamplerHandle> samplers_;
};

/// The handle on a raw in-order queue: the same one for as long as a copy of it lives.
Device device_on_queue(cl_command_queue queue);

/// Refuses a default-constructed handle, naming the operation.
Context& context_of(const Device& device, std::string_view operation);

/// Refuses two different devices.
void require_same_device(std::string_view operation, const Device& a, const Device& b);

}  // namespace clave::detail
