// Which storages a trace meets, and what each stands for in a replay.

#include <clave/compute.hpp>

#include "core/access.hpp"
#include "core/fail.hpp"
#include "graph/build.hpp"
#include "replay/tape_recording.hpp"
#include "schedule/schedule.hpp"

#include <algorithm>
#include <unordered_set>

namespace clave::detail {
namespace {

/// Whether two pointers share a count.
bool is_same_owner(const auto& a, const auto& b) { return !a.owner_before(b) && !b.owner_before(a); }

ByteRange joined(ByteRange a, ByteRange b) {
    if (a.size() == 0 || b.size() == 0) return a.size() == 0 ? b : a;
    return {std::min(a.begin, b.begin), std::max(a.end, b.end)};
}

/// Its copy must lie at the same offset, and so takes all the memory before it too.
bool is_cheap_to_copy(ByteRange range) {
    return range.end <= std::min<std::uint64_t>(2 * range.size() + 4096, 64 << 20);
}

}  // namespace

TapeRecording::TapeRecording(std::span<AnyView> arrays) : arguments_(arrays.begin(), arrays.end()) {
    first_node = number_node(0)->serial;
    for (AnyView& array : arrays) {
        std::shared_ptr<Storage>& storage = Access::storage(array);
        const int index = storage ? outside_slot(*storage) : -1;
        tape_->arguments.push_back(place_at(index, array));
        if (!storage) continue;
        Slot& slot = slots_[index];
        slot.viewed = joined(slot.viewed, byte_range(array));
        if (!slot.stand_in) slot.stand_in = StandIn::of(*storage);
        storage = slot.stand_in;
    }
    Variables::current = &tape_->variables;
}

TapeRecording::~TapeRecording() { Variables::current = nullptr; }

void TapeRecording::refuse(std::string_view action) {
    const std::string message = fmt::format(
        "compile: {} cannot be replayed; do that outside the compiled function, and pass or return the array",
        action);
    if (refusal_.empty()) refusal_ = message;
    throw UsageError(message);
}

void TapeRecording::made(const std::shared_ptr<Storage>& storage) {
    devices_.emplace(&storage->context(), storage->device());
    made_.push_back(storage);
}

int TapeRecording::outside_slot(Storage& storage) {
    const auto [known, is_new] = by_storage_.try_emplace(&storage, static_cast<int>(slots_.size()));
    if (is_new) {
        slots_.push_back({.context = &storage.context(), .outside = storage.shared_from_this()});
        devices_.emplace(&storage.context(), storage.device());
    }
    return known->second;
}

void TapeRecording::meet(const AnyView& view) {
    const std::shared_ptr<Storage>& storage = Access::storage(view);
    if (!storage || storage->was_made_in(*this)) return;
    Slot& slot = slots_[outside_slot(*storage)];
    // The library's own views share the count of the storage itself.
    slot.is_captured =
        slot.is_captured || (!is_same_owner(storage, slot.stand_in) && !is_same_owner(storage, slot.outside));
    const Pause pause(*this);
    storage->buffer("compile", Use::read);
}

void TapeRecording::use(Storage& storage, cl_mem memory, bool writes) {
    if (memory == nullptr) return;
    if (!storage.was_made_in(*this)) by_memory_[memory] = outside_slot(storage);
    if (writes) slots_[slot_of(memory)].is_written = true;
}

int TapeRecording::slot_of(cl_mem memory) {
    const auto known = by_memory_.find(memory);
    if (known == by_memory_.end()) refuse("using memory that other code or another thread has provided");
    return known->second;
}

Place TapeRecording::place_of(const AnyView& view, Use use) {
    Place place = place_at(-1, view);
    if (!Access::storage(view)) return place;
    Storage& storage = storage_of(view, "compile");
    cl_mem memory = storage.buffer("compile", use);
    place.slot = !storage.was_made_in(*this) ? outside_slot(storage)
                 : memory != nullptr         ? slot_of(memory)
                                             : allocated_slot(storage.context(), 0);
    return place;
}

void TapeRecording::check(std::span<const Root> roots) {
    const auto lock = lock_graph();
    std::vector<const Node*> waiting;
    std::unordered_set<const Node*> seen;
    for (const Root& root : roots) waiting.push_back(root.node.get());
    while (!waiting.empty()) {
        const Node& node = *waiting.back();
        waiting.pop_back();
        if (node.serial < first_node && node.kind != NodeKind::constant)
            refuse("running an expression that was built before the call");
        for (const Node::Link& link : node.operands) {
            if (seen.insert(link.node.get()).second) waiting.push_back(link.node.get());
        }
    }
}

bool TapeRecording::leaves_arrays() const {
    std::map<std::weak_ptr<Storage>, std::int64_t, std::owner_less<>> own;
    for (const AnyView& result : results_) ++own[Access::storage(result)];
    const auto is_left = [&](const auto& storage, int more) {
        return storage.use_count() > more && storage.use_count() > more + own[storage];
    };
    return std::ranges::any_of(made_, [&](const auto& storage) { return is_left(storage, 0); }) ||
           std::ranges::any_of(slots_, [&](const Slot& slot) { return is_left(slot.stand_in, 1); });
}

Traced TapeRecording::finish() {
    if (!refusal_.empty()) throw UsageError(refusal_);
    for (AnyView& result : results_) narrow(result);
    compute_pending(results_);
    for (const AnyView& result : results_) tape_->results.push_back(place_of(result, Use::read));
    bool is_repeatable = !leaves_arrays();

    for (int index = 0; index < std::ssize(slots_); ++index) {
        const Slot& slot = slots_[index];
        tape_->devices.push_back(devices_.at(slot.context));
        if (!slot.outside) continue;
        const bool is_captured = slot.is_captured || !slot.stand_in;
        const ByteRange reach = is_captured ? every_byte : slot.viewed;
        tape_->outside.push_back({index, is_captured, is_captured ? slot.outside : nullptr,
                                  slot.is_written ? reach : ByteRange()});
        if (!is_captured && !slot.is_written && is_cheap_to_copy(slot.viewed) &&
            std::ranges::count(tape_->results, index, &Place::slot) == 0)
            tape_->outside.back().copyable = slot.viewed;
        is_repeatable = is_repeatable && !(is_captured && slot.outside->was_rebound_since(id));
    }
    tape_->recording = id;
    write_commands();

    // A view of an argument counts among the views of the caller's array.
    for (AnyView& result : results_) {
        const auto same = std::ranges::find(arguments_, Access::storage(result),
                                            [](const AnyView& each) { return Access::storage(each); });
        if (same != arguments_.end()) Access::storage(result) = Access::storage(*same);
    }
    return {is_repeatable ? tape_ : nullptr, std::move(results_)};
}

Tracer::Tracer(std::span<AnyView> arrays) {
    compute_pending(arrays);
    recording_ = std::make_unique<TapeRecording>(arrays);
}

Tracer::~Tracer() = default;

bool Tracer::is_open() { return Recording::open() != nullptr; }

Number Tracer::add_variable(const Number& value) { return recording_->add_variable(value); }

void Tracer::take_results(std::vector<AnyView> results) { recording_->take_results(std::move(results)); }

bool Tracer::leaves_arrays() const { return recording_->leaves_arrays(); }

Traced Tracer::finish() { return std::exchange(recording_, nullptr)->finish(); }

}  // namespace clave::detail
