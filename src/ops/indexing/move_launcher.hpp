#pragma once

#include "ops/checks.hpp"
#include "ops/indexing/move.hpp"
#include "ops/sequence.hpp"
#include "runtime/kernel_cache.hpp"
#include "runtime/pool.hpp"
#include "runtime/status_flags.hpp"

#include <functional>
#include <optional>

namespace clave::detail {

/// What one launch does, as in move.cl.
inline constexpr std::uint32_t check_phase = 1;
inline constexpr std::uint32_t move_phase = 2;
inline constexpr std::uint32_t clear_phase = 4;
inline constexpr std::uint32_t mark_phase = 8;
inline constexpr std::uint32_t guarded_move_phase = 16 | move_phase;

/// The status flags, as in move.cl.
enum MoveFlag : std::uint8_t { bad_flag, falls_flag, stays_flag, repeats_flag };

/// What the kernels have found out about the rows that the indices pick.
struct Findings {
    bool falls = false;       ///< one may not be above the one before it
    bool may_repeat = false;  ///< a survey could not rule that out
};

/// A move as rows of words, which any of the kernels over move.cl can be launched on.
class MoveLauncher {
public:
    /// One launch.
    struct Step {
        std::string_view file;
        std::uint32_t phases = 0;
        std::uint64_t groups = 1;
        std::string_view title{};    ///< for a trace; none for the step that does the move itself
        std::string_view defines{};  ///< the same for each step with that file
    };

    explicit MoveLauncher(Move move);

    Context& context() const { return context_; }
    const Move& move() const { return move_; }
    cl_mem target() const { return target_; }
    /// Of a move that does not wait. A word that is not raised is 0.
    cl_mem own_flags() const { return own_flags_.get(); }
    /// Of indices.
    std::uint64_t count() const { return sequence_.count(); }
    /// How many rows an index may pick.
    std::uint64_t length() const { return length_; }
    /// In a row.
    std::uint64_t words() const { return words_; }
    /// Whether the result depends on the order in which a row's values reach it, or on their not meeting.
    bool needs_order() const { return needs_order_; }

    /// How many groups share so many items.
    std::uint64_t groups_for(std::uint64_t items) const;
    /// `add_arguments` passes those that follow MOVE_PARAMETERS.
    void launch(const Step& step, const std::function<void(Launch&)>& add_arguments = {}) const;
    /// Waits for the device, and refuses a bad index.
    void await_check() const;
    /// The same after `launches`, which may only call `launch`, with buffers that outlive this call. A move
    /// that does not wait only launches, and finds nothing.
    Findings check(const std::function<void()>& launches) const;

private:
    /// Turns the operands into words where it can, and gives the values as a kernel looks them up.
    Sequence::Table lay_out();
    std::string source(const Step& step) const;
    Findings findings(StatusFlags::Raised raised) const;

    Move move_;
    Context& context_;
    bool needs_order_;
    std::uint64_t length_ = 0;
    std::uint64_t words_ = 1;
    bool has_gaps_ = false;  ///< within a row of the target
    Sequence sequence_;
    cl_mem target_;
    std::optional<StatusFlags> flags_;      ///< if it waits
    Buffer own_flags_;                      ///< else these, which a compiled function can replay
    mutable std::string_view kernel_file_;  ///< of the last step, whose kernel the next may launch again
    mutable KernelPtr kernel_;
};

}  // namespace clave::detail
