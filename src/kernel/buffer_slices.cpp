#include "kernel/buffer_slices.hpp"

#include <algorithm>
#include <utility>

namespace clave::detail {

cl_mem BufferSlices::open(cl_mem buffer, ByteRange range, Use use, bool may_be_shared) {
    if (!context_.allows_sub_buffer(range.begin)) return open_copy(buffer, range, use);
    const auto open_sub_buffer = [&] { return sub_buffers_.emplace_back(context_, buffer, range).get(); };
    if (!may_be_shared || !context_.sub_buffers_need_idle_parent()) return open_sub_buffer();
    try {
        return open_copy(buffer, range, use);
    } catch (const OutOfMemory&) {
        return open_sub_buffer();  // the only way left, and safe unless another thread does use the buffer
    }
}

cl_mem BufferSlices::open_copy(cl_mem buffer, ByteRange range, Use use) {
    auto copy = std::find_if(copies_.begin(), copies_.end(), [&](const Copy& other) {
        return other.buffer == buffer && other.range == range;
    });
    if (copy == copies_.end()) {
        Buffer memory = context_.pool().allocate(range.size());
        context_.queue().copy(buffer, range, memory.get(), 0);
        copy = copies_.insert(copy, {buffer, range, std::move(memory), false});
    }
    copy->written = copy->written || use == Use::write;
    return copy->memory.get();
}

bool BufferSlices::copy_conflicts(cl_mem buffer, ByteRange range, Use use) const {
    return std::any_of(copies_.begin(), copies_.end(), [&](const Copy& copy) {
        return (copy.written || use == Use::write) && copy.buffer == buffer && copy.range != range &&
               copy.range.overlaps(range);
    });
}

void BufferSlices::write_back() {
    if (copies_.empty()) return;
    const StepwiseWrite stepwise;
    for (const Copy& copy : copies_) {
        if (copy.written)
            context_.queue().copy(copy.memory.get(), {0, copy.range.size()}, copy.buffer, copy.range.begin);
    }
}

}  // namespace clave::detail
