#include "runtime/watchlist.hpp"

#include "core/thread_pool.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <utility>

namespace clave::detail {

void fail_not_run(const std::string& kernel, cl_int status) {
    if (kernel.empty()) throw_device_error(status, "an earlier copy to the device");
    throw DeviceError(
        fmt::format("the driver did not run kernel '{}' (status {}); PoCL does this when there is no "
                    "linker, 'ld', on PATH",
                    kernel, status),
        status);
}

void Watchlist::add(EventHandle event, std::string kernel, std::shared_ptr<void> source) {
    const std::scoped_lock lock(mutex_);
    commands_.push_back({std::move(event), std::move(kernel), thread_number(), std::move(source)});
    has_entries_ = true;
}

void Watchlist::add_copy(cl_event event) {
    check_device(clRetainEvent(event), "retaining an event");
    add(EventHandle(event), {});
}

void Watchlist::add_report(EventHandle read, std::uint64_t thread, Judge judge) {
    const std::scoped_lock lock(mutex_);
    commands_.push_back({std::move(read), {}, thread, nullptr, std::move(judge)});
    has_entries_ = true;
}

void Watchlist::add_failed_unmap(cl_int status) noexcept {
    const std::scoped_lock lock(mutex_);
    note({status, {}, true, thread_number()});
    has_entries_ = true;
}

void Watchlist::note(Failure failure) {
    const auto earlier = std::ranges::find(failed_, failure.thread, &Failure::thread);
    if (earlier == failed_.end()) return failed_.push_back(std::move(failure));
    earlier->is_unreported = true;
}

cl_int Watchlist::poll() {
    // An exception from the loop would leave holes in the list.
    failed_.reserve(failed_.size() + commands_.size());
    cl_int unanswered = CL_SUCCESS;
    std::erase_if(commands_, [&](Command& command) {
        cl_int state = command.event ? CL_QUEUED : CL_COMPLETE;
        const cl_int status = !command.event
                                  ? CL_SUCCESS
                                  : clGetEventInfo(command.event.get(), CL_EVENT_COMMAND_EXECUTION_STATUS,
                                                   sizeof state, &state, nullptr);
        if (status != CL_SUCCESS) unanswered = status;
        if (state < 0) {
            ++failures_;
            note({state, std::move(command.kernel), false, command.thread});
        } else if (state == CL_COMPLETE && command.judge) {
            if (const std::exception_ptr misuse = command.judge())
                note({state, {}, false, command.thread, misuse});
        }
        return state <= CL_COMPLETE;
    });
    return unanswered;
}

void Watchlist::report_entries() {
    const std::scoped_lock lock(mutex_);
    const cl_int unanswered = poll();
    const auto is_own = [](const Failure& each) { return each.thread == thread_number(); };
    std::optional<Failure> failure;
    for (Failure& each : failed_) {
        const bool is_unreported = std::exchange(each.is_unreported, false);
        if (is_own(each) || (is_unreported && !failure)) failure = each;
    }
    std::erase_if(failed_, is_own);
    has_entries_ = !commands_.empty() || !failed_.empty();
    if (!failure) return check_device(unanswered, "asking whether the queued work ran");
    if (failure->misuse) std::rethrow_exception(failure->misuse);
    if (failure->is_unmap)
        throw_device_error(failure->status, "ending a mapping", "what was written through it may be lost");
    fail_not_run(failure->kernel, failure->status);
}

}  // namespace clave::detail
