#pragma once

// The reads that a work-item can spare by taking several items along an axis, as in a stencil.

#include "schedule/body.hpp"

namespace clave::detail {

/// A stream that reads what an earlier one does, so many turns and lanes later. One with no such stream is
/// its own.
struct Neighbour {
    StepId of;
    int turns = 0;
    int lanes = 0;
};

/// For each stream of an arranged body, whose turns go along `axis`.
std::vector<Neighbour> find_neighbours(const Body& body, int axis, int lane_axis);

/// The reads of each item that turns along an axis spare, where the lanes lie along the last.
std::uint64_t spared_reads(const Body& body, int axis);

}  // namespace clave::detail
