#pragma once

#include "codegen/arrange.hpp"
#include "codegen/neighbours.hpp"
#include "schedule/phases.hpp"
#include "tuning/tuning.hpp"

#include <functional>
#include <optional>

namespace clave::detail {

/// A kernel that goes along rows, once or several times. The kept axes come first, and the row's is the last.
/// rows.cl explains the words.
struct RowPlan : Body {
    /// What a turn does that lies past the row's end.
    enum class Edge : std::uint8_t {
        none,
        skipped,
        clamped,  ///< it reads the last items again, since a branch would keep loads from being in flight
                  ///< together
        shifted,  ///< a map's last segment starts earlier instead
    };
    /// Where values wait for a later loop.
    enum class Carry : std::uint8_t { in_private, in_local, computed_again };

    /// A vector's lanes are different rows, rather than items of one.
    bool across = false;
    bool reduces = true;
    /// Its streams are small, so that its time is that of its arithmetic.
    bool is_cached = false;
    /// On a CPU, the last vector of a line overlaps the one before it.
    bool is_ragged = false;
    bool is_in_place = false;
    bool bypasses_cache = false;
    Edge edge = Edge::none;
    Carry carry = Carry::in_private;
    std::vector<Neighbour> neighbours{};  ///< of each stream

    std::uint64_t gang = 1;
    std::uint64_t members = 1;
    std::uint64_t teams = 1;  ///< in a group; on a CPU, the tasks of a work-item
    std::uint64_t unroll = 1;
    std::uint64_t levels = 1;  ///< of the tree over a member's blocks
    std::uint64_t room = 1;    ///< the turns of a member that carried values have room for
    std::uint64_t cell_bytes = 0;
    std::uint64_t held_words = 0;

    std::uint64_t segment = 1;
    std::uint64_t tasks = 1;
    /// Of a map: the tasks that come before the next segment of the first.
    std::uint64_t near_tasks = 1;

    int row_axis() const { return rank - 1; }
    std::uint64_t length() const { return extents[row_axis()]; }
    std::uint64_t columns() const { return extents[row_axis() - 1]; }
    std::uint64_t group_size() const { return gpu_shape ? teams * members * gang : 1; }
    /// The items of a row in one vector.
    std::uint64_t along() const { return across ? 1 : lanes; }
    /// So many turns, unless their code would be too long.
    std::uint64_t turns_for_code(std::uint64_t most) const;
    void set_segment(std::uint64_t turns);
    Phases phases() const;
    std::string key() const;
};

/// What a plan needs to know of a device besides its tuning.
struct RowDevice {
    const Tuning& tuning;
    bool has_warps;
    std::function<std::uint64_t()> most_local_bytes;
};

RowPlan plan_rows(Body body, const AxisList& reduced, const RowDevice& device);

/// The GPU's part of that, once the lanes are chosen.
void divide_among_teams(RowPlan& plan, const RowDevice& device);

/// For a map whose items share reads with their neighbours along some axis. Else nothing.
std::optional<RowPlan> plan_map_by_rows(const Body& body, const Tuning& tuning);

/// The kernel `clave_rows`. After the body's parameters it takes `tasks`, `near_tasks`, `segment` and
/// `share`.
std::string generate_source(const RowPlan& plan);

}  // namespace clave::detail
