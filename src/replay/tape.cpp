// Playing a tape.

#include "replay/tape.hpp"

#include <clave/compute.hpp>

#include "core/access.hpp"

#include <algorithm>
#include <map>

namespace clave::detail {
namespace {

bool is_written(const Tape::Outside& outside) { return outside.written.size() != 0; }

/// Whether two slots that were apart in the trace have one storage now, and one of them is written.
bool has_new_overlap(const Tape& tape, const Playback& playback) {
    if (tape.outside.size() < 2 || std::ranges::none_of(tape.outside, is_written)) return false;
    std::vector<std::pair<const Storage*, bool>> uses;
    uses.reserve(tape.outside.size());
    for (const Tape::Outside& each : tape.outside)
        uses.emplace_back(playback.storages[each.slot].get(), is_written(each));
    std::ranges::sort(uses);
    return std::ranges::adjacent_find(uses, [](const auto& a, const auto& b) {
               return a.first == b.first && b.second;
           }) != uses.end();
}

/// Gives the slots of arguments and captured arrays their storages, if those fit.
bool bind(const Tape& tape, std::span<const AnyView> arrays, Playback& playback) {
    playback.storages.resize(tape.devices.size());
    for (std::size_t i = 0; i < arrays.size(); ++i) {
        const int slot = tape.arguments[i].slot;
        if (slot < 0) continue;
        const std::shared_ptr<Storage>& given = Access::storage(arrays[i]);
        if (given->device() != tape.devices[slot]) return false;
        if (playback.storages[slot] && playback.storages[slot] != given) return false;
        playback.storages[slot] = given;
    }
    for (const Tape::Outside& each : tape.outside) {
        if (!each.is_captured) continue;
        std::shared_ptr<Storage> captured = each.captured.lock();
        std::shared_ptr<Storage>& bound = playback.storages[each.slot];
        if (!captured || captured->was_rebound_since(tape.recording) || (bound && bound != captured))
            return false;
        if (!bound) bound = std::move(captured);
    }
    return !has_new_overlap(tape, playback);
}

/// By how many bytes each slot's arguments lie past those of the trace.
using Shifts = std::map<int, std::int64_t>;

std::int64_t shift_of(const Place& place, const AnyView& view) {
    return (Access::layout(view).offset - place.layout.offset) *
           static_cast<std::int64_t>(place.dtype.size());
}

/// Nothing if copies cannot make up for them, or if they recur so often that a trace of their own pays.
std::optional<Shifts> find_shifts(const Tape& tape, std::span<const AnyView> arrays) {
    constexpr int most_repeats = 8;
    Shifts shifts;
    std::int64_t sum = 0;
    for (std::size_t i = 0; i < arrays.size(); ++i) {
        const std::int64_t shift = shift_of(tape.arguments[i], arrays[i]);
        if (shifts.emplace(tape.arguments[i].slot, shift).first->second != shift) return std::nullopt;
        sum += shift;
    }
    for (const Tape::Outside& each : tape.outside) {
        if (shifts[each.slot] != 0 && each.copyable.size() == 0) return std::nullopt;
    }
    if (tape.last_shift.exchange(sum) != sum) tape.repeats = 0;
    return ++tape.repeats <= most_repeats ? std::optional(shifts) : std::nullopt;
}

void copy_shifted(const Tape& tape, const Shifts& shifts, Playback& playback) {
    for (const Tape::Outside& each : tape.outside) {
        const std::int64_t shift = shifts.at(each.slot);
        if (shift == 0) continue;
        const ByteRange range = each.copyable;
        auto copy = Storage::create(tape.devices[each.slot], range.end);
        copy->context().queue().copy(playback.buffer(each.slot), {range.begin + shift, range.end + shift},
                                     copy->buffer("compile", Use::write), range.begin);
        playback.storages[each.slot] = std::move(copy);
    }
}

/// Does what comes before any use of an array, so that a refusal leaves every array as it was.
void prepare(const Tape& tape, std::span<const AnyView> arrays, Playback& playback) {
    constexpr std::string_view operation = "compile";
    if (std::ranges::any_of(arrays, &AnyView::is_pending)) compute_pending(arrays);
    for (const Tape::Outside& each : tape.outside) {
        Storage& storage = *playback.storages[each.slot];
        if (!is_written(each)) continue;
        storage.require_unmapped(operation);
        storage.begin_write(operation, each.written);
    }
    for (const Tape::Outside& each : tape.outside) playback.buffer(each.slot);
    for (const Tape::Constant& each : tape.constants) playback.storages[each.slot] = each.items;
}

}  // namespace

bool Place::fits(const AnyView& view) const {
    const Layout& other = Access::layout(view);
    return layout.shape == other.shape &&
           std::equal(layout.strides, layout.strides + layout.shape.rank(), other.strides) &&
           dtype == view.dtype() && Access::fields_id(dtype) == Access::fields_id(view.dtype()) &&
           is_writable == view.is_writable() && (slot < 0) == !Access::storage(view);
}

AnyView Playback::view(const Place& place) const {
    AnyView view = make_view(place.slot < 0 ? nullptr : storages[place.slot], place.dtype, place.layout);
    if (!place.is_writable) view = view.as_const();
    return view;
}

Place place_at(int slot, const AnyView& view) {
    return {slot, view.dtype(), Access::layout(view), view.is_writable()};
}

std::optional<std::vector<AnyView>> play(const Tape& tape, std::span<const AnyView> arrays,
                                         std::span<const Number> numbers, bool may_copy) {
    const auto fits = [may_copy](const Place& place, const AnyView& view) {
        return (may_copy || shift_of(place, view) == 0) && place.fits(view);
    };
    if (!std::ranges::equal(tape.arguments, arrays, fits)) return std::nullopt;
    std::optional<std::vector<Number>> values = tape.variables.evaluate(numbers);
    if (!values) return std::nullopt;
    Playback playback{{}, std::move(*values)};
    if (!bind(tape, arrays, playback)) return std::nullopt;
    const std::optional<Shifts> shifts = may_copy ? find_shifts(tape, arrays) : std::nullopt;
    if (may_copy && !shifts) return std::nullopt;
    prepare(tape, arrays, playback);
    release_orphans();
    if (shifts) copy_shifted(tape, *shifts, playback);

    std::optional<StepwiseWrite> stepwise;
    if (std::ranges::any_of(tape.outside, is_written)) stepwise.emplace();
    for (const Tape::Command& command : tape.commands) {
        command.run(playback);
        for (const int slot : command.last_uses) playback.storages[slot].reset();
    }
    std::vector<AnyView> results;
    results.reserve(tape.results.size());
    for (const Place& place : tape.results) results.push_back(playback.view(place));
    return results;
}

}  // namespace clave::detail
