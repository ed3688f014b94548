#pragma once

// What the runtime tells a compiled function while that is traced. src/replay implements it.

#include <clave/any_view.hpp>
#include <clave/number.hpp>
#include <clave/range.hpp>

#include "core/layout.hpp"
#include "runtime/cl.hpp"
#include "runtime/fault_records.hpp"

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace clave::detail {

class Context;
class NativeKernel;
struct Root;
struct Work;

struct RecordedArgument {
    std::size_t position = 0;
    std::size_t size = 0;
    std::string bytes{};                 ///< none for local memory
    int buffer = -1;                     ///< the slot that stands in their place
    int variable = -1;                   ///< likewise
    FaultReader fault_reader = nullptr;  ///< if set, the replaying thread's record does
};

/// Follows the work of one thread, which also runs as usual.
class Recording {
public:
    Recording(const Recording&) = delete;
    Recording& operator=(const Recording&) = delete;

    /// This thread's, even while it is paused.
    static Recording* open() { return is_any_open() ? on_this_thread : nullptr; }
    /// This thread's, unless it is paused.
    static Recording* current() {
        Recording* recording = open();
        return recording != nullptr && !recording->is_paused_ ? recording : nullptr;
    }
    static bool is_any_open() { return open_count.load(std::memory_order_relaxed) != 0; }
    /// The id of the latest, which serves as a clock.
    static std::uint64_t latest() { return last_id.load(std::memory_order_relaxed); }

    /// While it lives, work is done once and not recorded.
    class Pause {
    public:
        explicit Pause(Recording& recording)
            : recording_(recording), was_paused_(std::exchange(recording.is_paused_, true)) {}
        Pause(const Pause&) = delete;
        Pause& operator=(const Pause&) = delete;
        ~Pause() { recording_.is_paused_ = was_paused_; }

    private:
        Recording& recording_;
        bool was_paused_;
    };

    /// Throws if this thread records. `action` is such as "reading an array on the host".
    static void forbid(std::string_view action) {
        if (Recording* recording = current()) recording->refuse(action);
    }

    // Arrays.
    virtual void made(const std::shared_ptr<Storage>& storage) = 0;
    /// Comes before a view is used in any way, and brings an array from outside up to date.
    virtual void meet(const AnyView& view) = 0;
    virtual void use(Storage& storage, cl_mem memory, bool writes) = 0;
    /// Refuses graphs that reach a node from outside.
    virtual void check(std::span<const Root> roots) = 0;

    // Commands, once they are queued.
    virtual void allocated(Context& context, cl_mem memory, std::uint64_t bytes) = 0;
    virtual void uploaded(cl_mem memory, ByteRange range) = 0;
    virtual void copied(cl_mem from, ByteRange range, cl_mem to, std::uint64_t offset) = 0;
    virtual void filled(cl_mem memory, ByteRange range, std::uint64_t word) = 0;
    virtual void launched(std::shared_ptr<NativeKernel> kernel, std::vector<RecordedArgument> arguments,
                          const RangeData& range, const Work& work) = 0;
    /// The slot of a buffer.
    virtual int slot_of(cl_mem memory) = 0;

    /// Work whose commands depend on more than shapes, so that each replay runs its host code again.
    using Step = std::function<void(std::span<const AnyView> views, std::span<const Number> numbers)>;
    /// Runs a step, and records it whole. It may write the views that are writable, which must be ready.
    virtual void repeat(std::vector<AnyView> views, std::vector<Number> numbers, Step step) = 0;

    const std::uint64_t id = ++last_id;
    /// Nodes with lower serials are from outside.
    std::uint64_t first_node = 0;

protected:
    Recording() {
        ++open_count;
        on_this_thread = this;
    }
    ~Recording() {
        on_this_thread = nullptr;
        --open_count;
    }

    virtual void refuse(std::string_view action) = 0;

private:
    static inline std::atomic<std::uint64_t> last_id{0};
    static inline std::atomic<int> open_count{0};  ///< quicker to ask than a thread's own variable
    static inline thread_local Recording* on_this_thread = nullptr;
    bool is_paused_ = false;
};

}  // namespace clave::detail
