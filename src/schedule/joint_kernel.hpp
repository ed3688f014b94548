#pragma once

#include "schedule/schedule.hpp"

#include <functional>

namespace clave::detail {

/// The work of one or more maps and reductions as a single body, over a shape without axes of one item.
class JointKernel {
public:
    /// Nothing for a kernel that must stay as it is.
    static std::optional<JointKernel> of(const ScheduledKernel& kernel);

    /// With a later kernel's work, which takes from this one's steps what it read from its outputs. Nothing
    /// if they have different rows, or if it reads other items than those at hand.
    std::optional<JointKernel> joined(const JointKernel& later) const;

    /// With the outputs that are `wanted`, and the steps that they need.
    Body body(const std::function<bool(int buffer)>& wanted) const;
    const AxisList& reduced() const { return reduced_; }

    /// Divides a body with one loop, and an output item a row, into the cells and the epilogue of a
    /// reduction.
    static RecycledVector<Body> divided(const Body& body, const AxisList& reduced);

private:
    struct Output {
        Stream stream;
        StepId step;
    };

    /// Adds another body, whose axes `from` are this one's `to`, and gives its results. In an epilogue, the
    /// reduced value combines `parts`.
    std::optional<std::vector<StepId>> add(const Body& other, const AxisList& from, const AxisList& to,
                                           std::span<const StepId> parts = {});
    StepId add_once(const Step& step);

    Body work_;  ///< with no outputs
    std::vector<Output> outputs_;
    AxisList reduced_;
};

}  // namespace clave::detail
