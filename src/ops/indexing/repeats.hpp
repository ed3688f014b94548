#pragma once

// Scatters in the GPU shape whose result must not depend on which work-item reaches a row first.

#include "ops/indexing/move_launcher.hpp"

namespace clave::detail {

/// Does the whole move and refuses a bad index, or gives false if it is not small enough for one launch.
bool move_few(const MoveLauncher& mover);

enum class Survey : std::uint8_t {
    skipped,  ///< it would not have paid
    checked,  ///< the indices are in range, but a row may be named twice
    distinct  ///< they are in range, no row is, and the move is done
};

/// Refuses a bad index, unless it is skipped. `move_distinct` launches a guarded move, behind the survey's
/// kernels.
Survey survey(const MoveLauncher& mover, const std::function<void()>& move_distinct);

/// The last values for a row stay. Both refuse a bad index, unless they are told that there is none.
void scatter_last(const MoveLauncher& mover, bool is_checked);
/// The same for a move that does not wait, by sorting its words. False if that would not pay.
bool scatter_sorted(const MoveLauncher& mover);
/// Adds floats in an order that only the indices decide.
void add_in_order(const MoveLauncher& mover, bool is_checked);

}  // namespace clave::detail
