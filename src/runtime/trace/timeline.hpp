#pragma once

#include "runtime/cl.hpp"
#include "runtime/trace/span.hpp"

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

namespace clave::detail {

/// A queue's track: holds each traced command's event until it has run, and then records its times.
class Timeline {
public:
    /// `label` ends the track's name.
    static std::shared_ptr<Timeline> create(std::string label);
    explicit Timeline(std::string label) : label_(std::move(label)) {}
    Timeline(const Timeline&) = delete;
    Timeline& operator=(const Timeline&) = delete;
    ~Timeline() { collect(); }

    /// Calls `enqueue` with a place for its event, which also goes to `wanted` unless that is null.
    cl_int add(const Span& span, cl_event* wanted, const std::function<cl_int(cl_event*)>& enqueue);

    /// These record the commands that have run.
    void collect() noexcept;
    static void collect_all() noexcept;
    /// Waits for every queue's commands first.
    static void await_all();

private:
    struct Command {
        EventHandle event;
        Slice slice;  ///< its times are those of the call that queued it
    };

    void await();
    bool place(Command& command);

    std::string label_;
    std::mutex enqueuing_;  ///< keeps `commands_` in the queue's own order
    std::mutex mutex_;
    std::deque<Command> commands_;
    std::uint32_t track_ = 0;
    std::optional<std::int64_t> offset_;  ///< from the device's clock to the host's
    std::int64_t last_end_ = 0;
};

}  // namespace clave::detail
