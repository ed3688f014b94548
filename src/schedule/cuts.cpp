#include "schedule/terms.hpp"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

namespace clave::detail {
namespace {

struct Value {
    std::uint32_t uses = 0;
    std::uint32_t tree = 0;  ///< if it waits for its one user, how many terms wait with it
    std::size_t position = 0;
    std::size_t last_use = 0;
};
using Values = std::unordered_map<TermId, Value>;

/// The program's own order keeps few values live. But a small tree that only one term uses moves down to that
/// term, since a program may make a thousand such before it adds them up.
std::vector<TermId> in_order(const std::vector<Term>& terms, const std::vector<TermId>& work,
                             Values& values) {
    constexpr std::uint32_t largest_tree = 16;
    constexpr std::uint32_t many_uses = 8;  // such a value is live anyway
    std::vector<TermId> order;
    const auto place = [&](TermId id, const auto& again) -> void {
        for (const TermId operand : terms[id].inputs()) {
            if (terms[operand].is_work() && std::exchange(values[operand].tree, 0) != 0)
                again(operand, again);
        }
        values[id].position = order.size();
        order.push_back(id);
    };
    for (const TermId id : work) {
        std::uint32_t tree = 1;
        for (const TermId operand : terms[id].inputs()) {
            if (!terms[operand].is_work()) continue;
            const Value& value = values[operand];
            tree += value.tree != 0 || value.uses > many_uses ? value.tree : largest_tree;
        }
        Value& value = values[id];
        if (value.uses == 1 && value.last_use == 0 && tree <= largest_tree) {
            value.tree = tree;
        } else {
            place(id, place);
        }
    }
    return order;
}

}  // namespace

std::vector<std::vector<TermId>> cut_work(const std::vector<Term>& terms, std::vector<TermId> work,
                                          std::span<const TermId> needed_after, const KernelRoom& room) {
    std::ranges::sort(work);
    Values values(work.size());
    for (const TermId id : work) {
        for (const TermId operand : terms[id].inputs()) {
            if (terms[operand].is_work()) ++values[operand].uses;
        }
    }
    for (const TermId id : needed_after) values[id].last_use = work.size();
    const std::vector<TermId> order = in_order(terms, work, values);
    for (std::size_t i = 0; i < order.size(); ++i) {
        for (const TermId operand : terms[order[i]].inputs()) {
            if (terms[operand].is_work()) values[operand].last_use = std::max(values[operand].last_use, i);
        }
    }

    std::vector<std::vector<TermId>> cuts;
    for (std::size_t start = 0;;) {
        KernelSize size;
        std::unordered_set<TermId> met;
        std::vector<double> live_items{0};  // after each term from the start
        std::size_t end = start;
        for (; end < order.size(); ++end) {
            const Term& term = terms[order[end]];
            double items = live_items.back() + static_cast<double>(term.shape().size());
            size.work += work_of(term.kind, term.node);
            size.add_stream(room.rank, true);  // while it is live, it may be an output
            for (const TermId operand : term.inputs()) {
                if (!terms[operand].is_work() || values[operand].position < start) {
                    if (met.insert(operand).second) terms[operand].count_as_leaf(size, true);
                } else if (values[operand].last_use == end && met.insert(operand).second) {
                    --size.streams;
                    --size.buffers;
                    size.strides -= room.rank;
                    items -= static_cast<double>(terms[operand].shape().size());
                }
            }
            if (end > start && !size.fits(room)) break;
            live_items.push_back(items);
        }
        if (end == order.size() && start > 0) return cuts;
        // The latest of the best places in the second half.
        const std::size_t longest = std::min(end, order.size() - 1) - start;
        std::size_t length = longest;
        for (std::size_t shorter = longest; shorter > longest / 2; --shorter) {
            if (live_items[shorter] < live_items[length]) length = shorter;
        }
        std::vector<TermId>& live = cuts.emplace_back();
        for (const TermId id : std::span(order).subspan(start, length)) {
            if (values[id].last_use >= start + length) live.push_back(id);
        }
        start += length;
    }
}

}  // namespace clave::detail
