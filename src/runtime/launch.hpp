#pragma once

#include <clave/range.hpp>

#include "runtime/cl.hpp"
#include "runtime/queue.hpp"
#include "runtime/recording.hpp"

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace clave::detail {

class Context;

/// A compiled kernel. Its arguments are state in the driver, so a `Launch` holds it alone.
class NativeKernel {
public:
    /// Stands in for a kernel in a rehearsal.
    explicit NativeKernel(Context& context) : context_(context), has_user_code_(false) {}
    /// A user's code may loop for any time, whatever the size of its launch.
    NativeKernel(Context& context, cl_program program, std::string name, bool has_user_code = true);

    const std::string& name() const { return name_; }
    cl_kernel handle() const { return handle_.get(); }
    /// Gives its last parameter, for good, a buffer of these bytes, unless that has one already.
    void keep_table(const std::function<std::string()>& bytes);

private:
    friend class Launch;
    Context& context_;
    std::string name_;
    bool has_user_code_;
    MemoryHandle table_;
    KernelHandle handle_;
    std::mutex mutex_;
    /// Arguments of up to 8 bytes that the driver holds already, and need not be set again.
    std::vector<std::optional<std::uint64_t>> held_;
    std::uint64_t held_since_ = 0;     ///< `released_buffers` at that time
    Extents watched_local_;            ///< a driver may compile again for each group size
    std::uint32_t watched_since_ = 0;  ///< the watchlist's `failures` at that time
};

using KernelPtr = std::shared_ptr<NativeKernel>;

/// The one point through which every kernel is launched: arguments in order, then `run`.
class Launch {
public:
    explicit Launch(NativeKernel& kernel);
    explicit Launch(KernelPtr kernel) : Launch(*kernel) { owner_ = std::move(kernel); }

    /// Whether it does nothing, since its kernel is only being built.
    bool is_rehearsal() const { return kernel_.handle() == nullptr; }

    /// A value or a buffer.
    template <class T>
    requires std::is_trivially_copyable_v<T> Launch& arg(const T& value) {
        return bytes(&value, sizeof(T));  // NOLINT(bugprone-sizeof-expression): a sampler is a pointer
    }
    Launch& arg(cl_mem buffer) {
        bytes(static_cast<const void*>(&buffer), sizeof(cl_mem));
        if (recording_ != nullptr && buffer != nullptr) recorded_.back().buffer = recording_->slot_of(buffer);
        return *this;
    }
    /// A number in its own type. A variable stays one.
    Launch& number(const Number& value);
    /// Where the kernel may leave an error for the next wait.
    Launch& fault_record(FaultReader reader);
    /// Makes the argument at this position the next.
    Launch& at(std::size_t position) {
        next_ = static_cast<cl_uint>(position);
        return *this;
    }
    /// With a null `value`, so much local memory.
    Launch& bytes(const void* value, std::size_t size);

    /// Takes a function that gives the `Work`, and calls it only for a trace.
    Launch& describe(auto work) {
        if (work_) *work_ = work();
        return *this;
    }

    /// The local size must be given and divide the global one. With `seconds`, waits and times the kernel.
    void run(const RangeData& range, double* seconds = nullptr);
    void run(std::uint64_t groups, std::uint64_t group_size);

private:
    KernelPtr owner_;  ///< of a built-in kernel, which its cache may drop meanwhile
    NativeKernel& kernel_;
    std::scoped_lock<std::mutex> lock_;
    cl_uint next_ = 0;
    std::unique_ptr<Work> work_;  ///< null unless it is traced
    std::shared_ptr<FaultRecords::Record> fault_record_;
    Recording* recording_ = Recording::current();
    std::vector<RecordedArgument> recorded_;
};

}  // namespace clave::detail
