#include "tune_kernel/vote.hpp"

#include "core/fail.hpp"

#include <algorithm>

namespace clave::detail {

void Vote::add(KernelCandidate& candidate, Outputs outputs) {
    constexpr int most_open = 8;
    int open = 0;
    Group* smallest = nullptr;
    for (Group& group : groups_) {
        if (!group.is_open) continue;
        if (outputs.size() == group.outputs.size() &&
            first_difference(outputs, group.outputs, options_.tolerance).empty())
            return group.members.push_back(&candidate);
        ++open;
        if (smallest == nullptr || group.members.size() < smallest->members.size()) smallest = &group;
    }
    if (smallest != nullptr && open == most_open) {
        smallest->outputs.clear();
        smallest->is_open = false;
    }
    groups_.push_back({{&candidate}, std::move(outputs)});
}

void Vote::warn(const std::string& message) const {
    if (options_.observer != nullptr) options_.observer->warn(message);
}

std::string Vote::difference(const Group& group, const Group& from) const {
    std::string detail;
    try {
        if (group.is_open) detail = first_difference(group.outputs, from.outputs, options_.tolerance);
    } catch (const DeviceError&) {
        // A later candidate brought the device down. The verdict stands without the numbers.
    }
    return fmt::format("it disagrees with {}{}{}", from.members.front()->to_string(),
                       detail.empty() ? "" : ": ", detail);
}

void Vote::decide() {
    if (groups_.empty()) return;
    std::stable_sort(groups_.begin(), groups_.end(),
                     [](const Group& a, const Group& b) { return a.members.size() > b.members.size(); });
    const std::size_t most = groups_[0].members.size();
    if (groups_.size() == 1) {
        if (groups_[0].outputs.empty())
            return warn("the kernel writes no array or image, so nothing was checked");
        if (most == 1) warn("only one candidate ran and nothing is expected, so its output was not checked");
        return;
    }

    const bool is_tie = groups_[1].members.size() == most;
    std::size_t total = 0;
    for (std::size_t i = 0; i < groups_.size(); ++i) {
        total += groups_[i].members.size();
        if (i == 0 && !is_tie) continue;
        const std::string reason = difference(groups_[i], groups_[i == 0 ? 1 : 0]);
        for (KernelCandidate* candidate : groups_[i].members) {
            candidate->status = KernelCandidate::Status::wrong;
            candidate->reason = reason;
        }
    }
    warn(is_tie
             ? "the candidates disagree and no output is the most common; give an expected value, or a wider "
               "tolerance"
             : fmt::format("the {} of {} candidates that agree are taken as right; give an expected value to "
                           "be sure",
                           most, total));
}

}  // namespace clave::detail
