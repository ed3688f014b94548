#include "schedule/rules.hpp"

#include <algorithm>
#include <utility>

namespace clave::detail {

KernelSize KernelSize::of(const Body& body) {
    KernelSize size{.work = body.work(),
                    .constants = static_cast<std::uint32_t>(
                        std::ranges::count(body.steps, NodeKind::constant, &Step::kind))};
    for (const Stream& stream : body.streams) {
        const auto still = static_cast<std::uint32_t>(std::ranges::count(stream.strides, 0));
        size.add_stream(most_axes - still + (stream.inner_length != 0 ? 1 : 0), true);
        size.constants += static_cast<std::uint32_t>(stream.indexed.size);
    }
    return size;
}

void KernelSize::add(const KernelSize& other) {
    work += other.work;
    streams += other.streams;
    constants += other.constants;
    buffers += other.buffers;
    strides += other.strides;
}

void KernelSize::add_stream(std::uint32_t moving_axes, bool has_new_buffer) {
    add({.streams = 1, .buffers = has_new_buffer ? 1U : 0U, .strides = moving_axes});
}

std::uint32_t rank_for(const Shape& shape) {
    return static_cast<std::uint32_t>(
        std::max<std::int64_t>(shape.rank() - std::ranges::count(shape, 1U), 1));
}

bool races(const Body& body, const BufferView& place, bool may_coincide) {
    return std::ranges::any_of(body.streams, [&](const Stream& stream) {
        if (stream.role != Stream::Role::input || stream.buffer != place.buffer) return false;
        if (stream.inner_length != 0) return true;
        const Layout read = stream.layout(body.shape);
        const Layout reached = stream.is_table() ? span_of(read, stream.indexed) : read;
        if (!byte_range(reached, stream.dtype.size()).overlaps(byte_range(place.layout, place.dtype.size())))
            return false;
        if (!may_coincide || stream.is_table() || stream.dtype.size() != place.dtype.size()) return true;
        const std::optional<Layout> written = compose(dense_layout(body.shape), place.layout);
        return !written || written->offset != read.offset ||
               !std::ranges::equal(written->strides, read.strides);
    });
}

bool call_can_write(const Schedule& schedule, const ScheduledKernel& call, const BufferView& place) {
    const auto& about = call.node->about<Call>();
    if ((!about.writes_strided && !is_dense(place.layout)) ||
        (about.may_fail_late && schedule.buffers[place.buffer].storage))
        return false;
    return std::ranges::none_of(call.bodies, [&](const Body& body) {
        return races(body, place,
                     about.writes_in_place && &body == call.bodies.data() &&
                         body.shape.size() == place.layout.shape.size());
    });
}

std::vector<std::uint32_t> count_reads(const Schedule& schedule) {
    std::vector<std::uint32_t> reads(schedule.buffers.size());
    for (const ScheduledKernel& kernel : schedule.kernels) {
        for (const Body& body : kernel.bodies) {
            for (const Stream& stream : body.streams) {
                if (stream.role == Stream::Role::input) ++reads[stream.buffer];
            }
        }
    }
    return reads;
}

int buffer_of(Schedule& schedule, const std::shared_ptr<GraphStorage>& storage, std::uint64_t walk,
              ByteRange read) {
    if (std::exchange(storage->mark.walk, walk) != walk) {
        storage->mark.index = static_cast<std::uint32_t>(schedule.buffers.size());
        schedule.buffers.push_back({storage});
    }
    ByteRange& all = schedule.buffers[storage->mark.index].read;
    if (read.size() != 0)
        all =
            all.size() == 0 ? read : ByteRange{std::min(all.begin, read.begin), std::max(all.end, read.end)};
    return static_cast<int>(storage->mark.index);
}

}  // namespace clave::detail
