#include "runtime/launch.hpp"

#include "core/fail.hpp"
#include "runtime/context.hpp"
#include "runtime/detour.hpp"
#include "runtime/pocl.hpp"
#include "runtime/trace/span.hpp"
#include "types/variables.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace clave::detail {

NativeKernel::NativeKernel(Context& context, cl_program program, std::string name, bool has_user_code)
    : context_(context), name_(std::move(name)), has_user_code_(has_user_code) {
    require_compiler();
    cl_int status = CL_SUCCESS;
    handle_.reset(clCreateKernel(program, name_.c_str(), &status));
    check(status, fmt::format("creating kernel '{}'", name_));
    held_.resize(query<cl_uint>(clGetKernelInfo, handle(), CL_KERNEL_NUM_ARGS));
}

void NativeKernel::keep_table(const std::function<std::string()>& bytes) {
    const std::scoped_lock lock(mutex_);
    if (table_) return;
    std::string items = bytes();
    MemoryHandle table = context_.pool().create("allocate", items.size(), [&](cl_int& status) {
        return clCreateBuffer(context_.handle(), CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, items.size(),
                              items.data(), &status);
    });
    cl_mem buffer = table.get();
    check(clSetKernelArg(handle(), static_cast<cl_uint>(held_.size() - 1), sizeof(cl_mem),
                         static_cast<const void*>(&buffer)),
          fmt::format("{}: setting its table", name_));
    table_ = std::move(table);
}

Launch::Launch(NativeKernel& kernel) : kernel_(kernel), lock_((require_compiler(), kernel.mutex_)) {
    if (tracing() || recording_ != nullptr) work_ = std::make_unique<Work>(Work{kernel.name_});
}

Launch& Launch::number(const Number& value) {
    if (!value.is_variable()) return bytes(value.data(), value.dtype().size());
    bytes(traced_value(value).data(), value.dtype().size());
    if (recording_ != nullptr) recorded_.back().variable = Variables::current->place_of(value);
    return *this;
}

Launch& Launch::fault_record(FaultReader reader) {
    if (!fault_record_)
        fault_record_ = kernel_.context_.queue().fault_records().own(kernel_.context_, reader);
    cl_mem buffer = fault_record_->buffer.get();
    bytes(static_cast<const void*>(&buffer), sizeof(cl_mem));
    if (recording_ != nullptr) recorded_.back().fault_reader = reader;
    return *this;
}

Launch& Launch::bytes(const void* value, std::size_t size) {
    if (is_rehearsal()) return *this;
    if (recording_ != nullptr)
        recorded_.push_back(
            {next_, size, value != nullptr ? std::string(static_cast<const char*>(value), size) : ""});
    if (const std::uint64_t released = released_buffers; released != kernel_.held_since_) {
        kernel_.held_since_ = released;
        std::fill(kernel_.held_.begin(), kernel_.held_.end(), std::nullopt);
    }
    std::optional<std::uint64_t> bits;
    if (value != nullptr && size == sizeof *bits)
        std::memcpy(&bits.emplace(0), value, sizeof *bits);  // inline
    if (value != nullptr && size < sizeof *bits) std::memcpy(&bits.emplace(0), value, size);
    std::optional<std::uint64_t>& held = kernel_.held_.at(next_++);
    if (bits && bits == held) return *this;

    const cl_int status = clSetKernelArg(kernel_.handle(), next_ - 1, size, value);
    held = status == CL_SUCCESS ? bits : std::nullopt;
    if (status != CL_SUCCESS)
        throw_status(status, fmt::format("{}: setting argument {}", kernel_.name_, next_));
    return *this;
}

void Launch::run(const RangeData& range, double* seconds) {
    if (is_rehearsal()) return;
    Context& context = kernel_.context_;
    const std::uint32_t failures = context.queue().watchlist().failures();
    const bool watch = range.local != kernel_.watched_local_ || failures != kernel_.watched_since_;
    if (watch && context.pocl_version() != 0) require_pocl_folder();
    // Built-in kernels spread all but small jobs over the whole device. A driver may compile at a watched
    // launch.
    if (watch || kernel_.has_user_code_ ||
        volume(range.global) >= std::max(context.info().compute_units, 2U) * volume(range.local)) {
        Detour::route(context.queue()).note_long_work();
    }
    const auto enqueue = [&] {
        if (seconds != nullptr)
            return context.queue().launch_timed(kernel_.handle(), range, kernel_.name_, work_.get(),
                                                *seconds);
        return context.queue().launch(kernel_.handle(), range, kernel_.name_, work_.get(), watch);
    };
    if (const cl_int status = context.pool().with_room(enqueue); status != CL_SUCCESS) {
        context.pool().require(status, fmt::format("{}: launching in groups of {} work-items", kernel_.name_,
                                                   volume(range.local)));
    }
    if (fault_record_) context.queue().fault_records().note_use(*fault_record_);
    kernel_.watched_local_ = range.local;
    kernel_.watched_since_ = failures;
    if (recording_ != nullptr) recording_->launched(owner_, recorded_, range, *work_);
}

void Launch::run(std::uint64_t groups, std::uint64_t group_size) {
    RangeData range;
    range.global = {{groups * group_size, 1, 1}, 1};
    range.local = {{group_size, 1, 1}, 1};
    run(range);
}

}  // namespace clave::detail
