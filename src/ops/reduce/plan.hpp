#pragma once

#include "codegen/arrange.hpp"
#include "schedule/schedule.hpp"
#include "tuning/tuning.hpp"

#include <cstdint>
#include <string>

namespace clave::detail {

/// The reductions that share a kernel's passes, in the order of their parts.
class Reducers {
public:
    explicit Reducers(const Body& epilogue);

    std::span<const Reducer* const> all() const { return {all_.data(), count_}; }
    const Reducer& first() const { return *all_[0]; }

    bool keeps_order = false;
    bool has_mean = false;

private:
    std::array<const Reducer*, most_parts> all_{};
    std::size_t count_ = 0;
};

/// One pass of a reduction: each segment of each output's items becomes one cell.
/// Its results are the parts. The kept axes come first, and the reduced ones after them.
struct ReducePlan : Body {
    int kept_rank = 1;
    /// A vector's lanes are different outputs, rather than items of one.
    bool across = false;
    /// On a GPU, neighbouring work-items read neighbouring vectors.
    bool interleaved = false;
    /// On a GPU, the runs of four cells that a work-item combines before local memory.
    std::uint64_t depth = 1;
    /// Of the body's shape, in the order that the outputs come in.
    AxisList kept{};

    std::uint64_t outputs = 1;
    std::uint64_t length = 1;
    std::uint64_t segment_length = 1;  ///< a power of two, so that the passes together make one tree
    std::uint64_t segments = 1;

    std::uint64_t groups = 1;
    std::uint64_t group_size = 1;
    std::uint32_t share =
        1;                   ///< work-items for one segment on a GPU, and segments for one work-item on a CPU
    std::uint64_t room = 1;  ///< cells: of each work-item in local memory, or of a CPU's strip across
};

/// Of a reduction `by_rows` over several axes, a pass takes only the last.
ReducePlan plan_reduction(Body cells, const AxisList& reduced, const Reducers& reducers,
                          const Tuning& tuning);

/// Equal for passes with the same source. Only the last pass has an epilogue, arranged over its outputs.
std::string reduction_key(const ReducePlan& plan, const Reducers& reducers, const Body* epilogue);

/// The kernel `clave_reduce`. After the body's parameters it takes `outputs`, `length`, `segment_length`,
/// `segments` and `share`; then a buffer for each part, or else the epilogue's parameters and a mean's
/// divisor.
std::string reduction_source(const ReducePlan& plan, const Reducers& reducers, const Body* epilogue);

/// Runs a reduction in as many passes as it takes.
void run_reduction(ScheduledKernel& kernel, const Device& device);

}  // namespace clave::detail
