#include "codegen/neighbours.hpp"

#include <algorithm>
#include <cmath>

namespace clave::detail {
namespace {

/// How far one stream lies from another, if it is near.
std::optional<Neighbour> as_neighbour(const Body& body, StepId of, const Stream& stream, int axis,
                                      int lane_axis) {
    constexpr std::int64_t reach = 8;
    const Stream& other = body.streams[of];
    const std::int64_t stride = stream.strides[axis];
    if (stream.role != Stream::Role::input || other.role != stream.role || other.buffer != stream.buffer ||
        other.dtype != stream.dtype || !other.moves_like(stream) || stream.inner_length != 0 ||
        stream.is_table() || stride == 0)
        return std::nullopt;
    const std::int64_t distance = stream.offset - other.offset;
    const std::int64_t turns = std::llround(static_cast<double>(distance) / static_cast<double>(stride));
    const std::int64_t rest = distance - turns * stride;
    if (std::abs(turns) > reach || std::abs(rest) > (stream.strides[lane_axis] == 0 ? 0 : reach))
        return std::nullopt;
    return Neighbour{of, static_cast<int>(turns), static_cast<int>(rest)};
}

}  // namespace

std::vector<Neighbour> find_neighbours(const Body& body, int axis, int lane_axis) {
    std::vector<Neighbour> all;
    for (const Stream& stream : body.streams) {
        std::optional<Neighbour> found;
        for (StepId of = 0; of < all.size() && !found; ++of) {
            if (all[of].of == of) found = as_neighbour(body, of, stream, axis, lane_axis);
        }
        all.push_back(found.value_or(Neighbour{static_cast<StepId>(all.size())}));
    }
    return all;
}

std::uint64_t spared_reads(const Body& body, int axis) {
    const int last = body.rank - 1;
    const std::vector<Neighbour> neighbours = find_neighbours(body, axis, last);
    std::uint64_t spared = 0;
    for (std::size_t s = 0; s < neighbours.size(); ++s) {
        const Stream& stream = body.streams[s];
        if (stream.role == Stream::Role::input && !stream.is_table() && stream.strides[axis] == 0 &&
            stream.strides[last] != 0)
            spared += std::max<std::uint64_t>(stream.inner_length, 1);
        if (neighbours[s].turns != 0) ++spared;
    }
    return spared;
}

}  // namespace clave::detail
