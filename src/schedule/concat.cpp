// A `concat` has no kernel. Whatever computes a part writes it where the whole will be.

#include "schedule/terms.hpp"

#include <algorithm>

namespace clave::detail {
namespace {

/// A root's own, unless a later part would read what an earlier one has overwritten there.
int place_of_whole(const Term& whole, Terms& terms, Schedule& schedule) {
    if (whole.destination >= 0 &&
        schedule.buffers[terms.destinations[whole.destination].buffer].read.size() == 0)
        return whole.destination;
    schedule.buffers.push_back({nullptr, whole.dtype, whole.shape(), {}, false, true});
    terms.destinations.push_back(
        {static_cast<int>(schedule.buffers.size()) - 1, whole.dtype, dense_layout(whole.shape())});
    return static_cast<int>(terms.destinations.size()) - 1;
}

}  // namespace

void place_parts(Terms& terms, Schedule& schedule) {
    for (auto whole = terms.all.rbegin(); whole != terms.all.rend(); ++whole) {
        if (whole->kind != NodeKind::concat) continue;
        whole->place = place_of_whole(*whole, terms, schedule);
        const BufferView place = terms.destinations[whole->place];
        const Node& node = *whole->node;
        const Layout items = compose(dense_layout(node.shape()), place.layout).value();
        const auto parts = std::span(node.operands).last(whole->arity);
        const auto axis =
            std::ranges::mismatch(node.shape(), parts[0].node->shape()).in1 - node.shape().begin();
        Layout slice = items;
        for (std::size_t i = 0; i < whole->arity; ++i) {
            Term& part = terms.all[whole->operands[i]];
            slice.shape = parts[i].node->shape();
            part.must_store = true;
            part.destination = static_cast<int>(terms.destinations.size());
            terms.destinations.push_back(
                {place.buffer, place.dtype, compose(dense_layout(part.shape()), slice).value()});
            slice.offset += static_cast<std::int64_t>(slice.shape[axis]) * slice.strides[axis];
        }
    }
}

}  // namespace clave::detail
