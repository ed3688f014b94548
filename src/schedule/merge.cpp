// Each kernel in turn is offered to the last few before it. A merged kernel is either one pass with several
// reductions, which takes rows of any length, or has several loops over rows that it takes whole.

#include "schedule/merge.hpp"

#include "schedule/joint_kernel.hpp"
#include "schedule/phases.hpp"
#include "schedule/rules.hpp"

#include <algorithm>
#include <cstdlib>

namespace clave::detail {
namespace {

/// How far back a kernel looks, which keeps the time linear.
constexpr std::size_t most_candidates = 8;
/// Each loop adds much to the time to compile; the more so over repeated inputs, where it may compute the
/// earlier ones' values again.
constexpr int most_loops = 24;
constexpr int most_loops_over_repeats = 6;

using Buffers = std::vector<int>;

bool have_one_in_common(const Buffers& a, const Buffers& b) {
    return std::ranges::find_first_of(a, b) != a.end();
}

/// One kernel, or several that will be one.
struct Unit {
    explicit Unit(ScheduledKernel own) : kernel(std::move(own)), joint(JointKernel::of(kernel)) {
        for (const Body& body : kernel.bodies) {
            for (const Stream& stream : body.streams) {
                if (stream.in_memory())
                    (stream.role == Stream::Role::output ? writes : reads).push_back(stream.buffer);
            }
        }
        for (const BufferView& place : kernel.outputs) writes.push_back(place.buffer);
    }

    bool must_precede(const Unit& later) const {
        return have_one_in_common(writes, later.reads) || have_one_in_common(reads, later.writes) ||
               have_one_in_common(writes, later.writes);
    }

    ScheduledKernel kernel;
    std::optional<JointKernel> joint;
    Buffers reads;  ///< once for each stream of its kernels
    Buffers writes;
    bool is_merged = false;
};

/// What decides which skeleton can run a merged body.
class Rows {
public:
    Rows(const Body& body, const AxisList& reduced, const DeviceCosts& costs)
        : body_(body), reduced_(reduced), costs_(costs), phases_(body, reduced) {
        for (const int axis : reduced) length_ *= body.shape[axis];
    }

    bool is_one_pass() const { return phases_.loops == 1 && std::ranges::count(phases_.written_in, 0) == 0; }
    bool can_be_whole() const {
        return std::ranges::all_of(body_.streams,
                                   [this](const Stream& stream) { return has_one_stride(stream); });
    }
    /// Many rows that share their inputs need arithmetic only, and are best taken whole.
    bool is_cached() const {
        return repeats_inputs(body_.shape.size(), body_.input_items()) && length_ <= costs_.most_row_items &&
               body_.shape.size() / length_ >= costs_.least_rows &&
               phases_.loops <= most_loops_without_carrying;
    }

    /// A team climbs the tree in its registers, which pays where a pass has several reductions.
    bool suits_teams() const {
        return std::ranges::count_if(body_.steps, &Step::is_row_reduction) > 1 &&
               body_.shape.size() / length_ >= costs_.least_rows / 2 && length_ <= costs_.most_row_items &&
               std::ranges::none_of(body_.streams,
                                    [this](const Stream& stream) { return lies_across(stream); });
    }

    bool can_run() const {
        const std::uint32_t rank = rank_for(body_.shape) + 1;
        // Two bodies each take the shape, and perhaps the same stream.
        const KernelSize size = KernelSize::of(body_);
        KernelSize twice = size;
        if (is_one_pass()) twice.add({0, size.streams, size.constants, size.buffers, size.strides});
        // A later pass reads the parts.
        for (const Step& step : body_.steps) {
            for (int i = 0; is_one_pass() && step.is_row_reduction() && i < step.arity; ++i)
                twice.add_stream(2, true);
        }
        const bool repeats = repeats_inputs(body_.shape.size(), body_.input_items());
        return phases_.loops <= (repeats ? most_loops_over_repeats : most_loops) &&
               body_.results.size() <= most_outputs && twice.fits({2 * rank, own_reduction_bytes, true}) &&
               phases_.cell_bytes <= most_parts * sizeof(float) && !has_race() && !may_fault_falsely() &&
               (is_one_pass() || (can_be_whole() && (is_cached() || fits_on_chip())));
    }

private:
    bool has_one_stride(const Stream& stream) const {
        return std::adjacent_find(reduced_.begin(), reduced_.end(), [&](int outer, int inner) {
                   return stream.strides[outer] !=
                          stream.strides[inner] * static_cast<std::int64_t>(body_.shape[inner]);
               }) == reduced_.end();
    }

    /// Only whole rows can be written in place, where each item is read and written by one work-item.
    bool has_race() const {
        for (std::size_t i = 0; i < body_.results.size(); ++i) {
            const Stream& output = body_.streams[i];
            if (races(body_, {output.buffer, output.dtype, output.layout(body_.shape)},
                      phases_.written_in[i] >= 0))
                return true;
        }
        return false;
    }

    /// A team that has no row still computes what follows a reduction, from its identity.
    bool may_fault_falsely() const {
        for (StepId id = 0; id < body_.step_count(); ++id) {
            if (body_.steps[id].may_fault() && phases_.values[id].ready > 0) return true;
        }
        return false;
    }

    bool is_large(const Stream& stream) const {
        return stream.in_memory() && stream.items >= body_.shape.size();
    }
    /// Whether a large stream's neighbours in memory belong to different rows.
    bool lies_across(const Stream& given) const {
        const Stream stream = body_.as_walked(given);
        const auto is_nearer = [&](int axis) {
            return std::abs(stream.strides[axis]) < std::abs(stream.strides[reduced_.end()[-1]]);
        };
        return is_large(stream) && std::ranges::any_of(moving_axes(body_.shape).without(reduced_), is_nearer);
    }

    bool fits_on_chip() const {
        const auto across = std::ranges::count_if(
            body_.streams, [this](const Stream& stream) { return lies_across(stream); });
        const auto large =
            std::ranges::count_if(body_.streams, [this](const Stream& stream) { return is_large(stream); });
        const std::uint64_t bytes = std::max<std::uint64_t>(phases_.carried_bytes, 4);
        if (body_.shape.size() <= costs_.column_bytes * 16 / bytes) return true;
        // Streams that cross each other need a map's tiles.
        return across != 0 ? across == large && length_ <= costs_.column_bytes / bytes
                           : length_ <= costs_.row_bytes / bytes;
    }

    const Body& body_;
    const AxisList& reduced_;
    const DeviceCosts& costs_;
    Phases phases_;
    std::uint64_t length_ = 1;
};

class Merger {
public:
    Merger(Schedule& schedule, const DeviceCosts& costs)
        : schedule_(schedule), costs_(costs), readers_(count_reads(schedule)) {}

    void run() {
        for (ScheduledKernel& kernel : std::exchange(schedule_.kernels, {})) {
            units_.emplace_back(std::move(kernel));
            for (std::size_t place = units_.size() - 1; merge_backwards(place);) {
            }
            for (; units_.size() > most_candidates; units_.erase(units_.begin())) finish(units_.front());
        }
        for (Unit& unit : units_) finish(unit);
    }

private:
    /// `reads` are those of the kernels that it stands for.
    Body body_of(const JointKernel& joint, const Buffers& reads) const {
        return joint.body([&](int buffer) {
            return !schedule_.buffers[buffer].is_temporary ||
                   readers_[buffer] > std::ranges::count(reads, buffer);
        });
    }

    /// Merges a unit with an earlier one, and says where the two are then.
    bool merge_backwards(std::size_t& place) {
        Unit& later = units_[place];
        for (std::size_t i = place; later.joint && i-- > 0;) {
            Unit& earlier = units_[i];
            if (!earlier.joint || !(have_one_in_common(earlier.writes, later.reads) ||
                                    have_one_in_common(earlier.reads, later.reads)))
                continue;
            const auto between = std::span(units_).subspan(i + 1, place - i - 1);
            const bool sinks =
                std::ranges::none_of(between, [&](const Unit& each) { return earlier.must_precede(each); });
            if (!sinks &&
                std::ranges::any_of(between, [&](const Unit& each) { return each.must_precede(later); }))
                continue;
            std::optional<JointKernel> both = earlier.joint->joined(*later.joint);
            if (!both) continue;
            Buffers reads = earlier.reads;
            reads.insert(reads.end(), later.reads.begin(), later.reads.end());
            const Body body = body_of(*both, reads);
            if (!std::ranges::any_of(body.steps, &Step::is_row_reduction) ||
                !Rows(body, both->reduced(), costs_).can_run())
                continue;

            Unit& merged = sinks ? later : earlier;
            const Unit& gone = sinks ? earlier : later;
            merged.writes.insert(merged.writes.end(), gone.writes.begin(), gone.writes.end());
            merged.reads = std::move(reads);
            merged.joint = std::move(both);
            merged.is_merged = true;
            units_.erase(units_.begin() + static_cast<std::ptrdiff_t>(sinks ? i : place));
            place = sinks ? place - 1 : i;
            return true;
        }
        return false;
    }

    void finish(Unit& unit) {
        ScheduledKernel& kernel = schedule_.kernels.emplace_back(std::move(unit.kernel));
        if (!unit.joint || unit.joint->reduced().size == 0) return;
        const AxisList& reduced = unit.joint->reduced();
        Body body = body_of(*unit.joint, unit.reads);
        const auto first = std::ranges::find_if(body.steps, &Step::is_row_reduction);
        if (first == body.steps.end()) return;
        const Rows rows(body, reduced, costs_);
        const bool is_whole = !rows.is_one_pass() || ((rows.is_cached() || rows.suits_teams()) &&
                                                      rows.can_be_whole() && rows.can_run());
        if (!is_whole && !unit.is_merged) return;
        kernel = {is_whole ? ScheduledKernel::Kind::rows : ScheduledKernel::Kind::reduce,
                  first->reducer().name,
                  first->node,
                  {},
                  reduced};
        if (is_whole) {
            kernel.bodies.push_back(std::move(body));
        } else {
            kernel.bodies = JointKernel::divided(body, reduced);
        }
    }

    Schedule& schedule_;
    const DeviceCosts& costs_;
    std::vector<std::uint32_t> readers_;  ///< the streams that read each buffer
    std::vector<Unit> units_;
};

}  // namespace

void merge_kernels(Schedule& schedule, const DeviceCosts& costs) {
    if (std::ranges::count(schedule.kernels, ScheduledKernel::Kind::reduce, &ScheduledKernel::kind) != 0)
        Merger(schedule, costs).run();
}

}  // namespace clave::detail
