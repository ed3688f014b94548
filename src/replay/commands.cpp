// Each command of a trace, as a function that queues it again on a replay's buffers.

#include "replay/tape_recording.hpp"

#include <algorithm>

namespace clave::detail {

void TapeRecording::add(std::vector<int> slots, std::function<void(Playback&)> run) {
    std::erase(slots, -1);
    for (const int slot : slots) slots_[slot].is_used = true;
    commands_.push_back({std::move(run), std::move(slots)});
}

int TapeRecording::allocated_slot(Context& context, std::uint64_t bytes) {
    const auto slot = static_cast<int>(slots_.size());
    slots_.push_back({.context = &context, .bytes = bytes});
    const auto allocate = [tape = tape_.get(), slot, bytes](Playback& playback) {
        playback.storages[slot] = Storage::create(tape->devices[slot], bytes);
    };
    commands_.push_back({allocate, {slot}, true});
    return slot;
}

void TapeRecording::allocated(Context& context, cl_mem memory, std::uint64_t bytes) {
    by_memory_[memory] = allocated_slot(context, bytes);
}

void TapeRecording::uploaded(cl_mem memory, ByteRange range) {
    const int index = slot_of(memory);
    Slot& slot = slots_[index];
    Queue& queue = slot.context->queue();
    const Pause pause(*this);
    const auto items = Storage::create(devices_.at(slot.context), range.size());
    cl_mem copy = items->buffer("compile", Use::write);
    queue.copy(memory, range, copy, 0);
    const auto restore = [&queue, items, copy, index, range](Playback& playback) {
        queue.copy(copy, {0, range.size()}, playback.buffer(index), range.begin);
    };
    if (slot.outside || slot.is_used || slot.uploaded || range != ByteRange{0, slot.bytes})
        return add({index}, restore);
    slot.uploaded = items;
    slot.is_written = false;
    commands_.push_back({restore, {index}, true});
}

void TapeRecording::copied(cl_mem from, ByteRange range, cl_mem to, std::uint64_t offset) {
    const int source = slot_of(from);
    const int target = slot_of(to);
    add({source, target}, [=, &queue = slots_[target].context->queue()](Playback& playback) {
        queue.copy(playback.buffer(source), range, playback.buffer(target), offset);
    });
}

void TapeRecording::filled(cl_mem memory, ByteRange range, std::uint64_t word) {
    const int slot = slot_of(memory);
    add({slot}, [=, &queue = slots_[slot].context->queue()](Playback& playback) {
        word == 0 ? queue.zero(playback.buffer(slot), range) : queue.fill(playback.buffer(slot), range, word);
    });
}

void TapeRecording::launched(KernelPtr kernel, std::vector<RecordedArgument> arguments,
                             const RangeData& range, const Work& work) {
    if (!kernel) refuse("the launch of " + work.name);
    std::vector<int> slots(arguments.size());
    std::ranges::transform(arguments, slots.begin(), &RecordedArgument::buffer);
    add(std::move(slots),
        [kernel = std::move(kernel), arguments = std::move(arguments), range, work](Playback& playback) {
            Launch launch(*kernel);
            for (const RecordedArgument& each : arguments) {
                launch.at(each.position);
                if (each.buffer >= 0) {
                    launch.arg(playback.buffer(each.buffer));
                } else if (each.fault_reader != nullptr) {
                    launch.fault_record(each.fault_reader);
                } else if (each.variable >= 0) {
                    launch.number(playback.numbers[each.variable]);
                } else {
                    launch.bytes(each.bytes.empty() ? nullptr : each.bytes.data(), each.size);
                }
            }
            launch.describe([&work] { return work; }).run(range);
        });
}

void TapeRecording::repeat(std::vector<AnyView> views, std::vector<Number> numbers, Step step) {
    std::vector<Place> places;
    std::vector<int> slots;
    for (const AnyView& view : views) {
        places.push_back(place_of(view, view.is_writable() && view.size() != 0 ? Use::write : Use::read));
        slots.push_back(places.back().slot);
    }
    std::vector<int> variables;
    for (Number& number : numbers) {
        variables.push_back(tape_->variables.place_of(number));
        number = traced_value(number);
    }
    try {
        const Pause pause(*this);
        step(views, numbers);
    } catch (const Error& error) {
        if (refusal_.empty())
            refusal_ = std::string("compile: an error that was caught cannot be replayed: ") + error.what();
        throw;
    }
    add(std::move(slots), [places, numbers, variables, step = std::move(step)](Playback& playback) {
        std::vector<AnyView> bound;
        bound.reserve(places.size());
        for (const Place& place : places) bound.push_back(playback.view(place));
        std::vector<Number> values = numbers;
        for (std::size_t i = 0; i < values.size(); ++i) {
            if (variables[i] >= 0) values[i] = playback.numbers[variables[i]];
        }
        step(bound, values);
    });
}

void TapeRecording::write_commands() {
    std::vector<bool> outlives(slots_.size());  // the command at hand, going backwards
    for (const Place& result : tape_->results) {
        if (result.slot < 0) continue;
        outlives[result.slot] = true;
        slots_[result.slot].is_used = true;
        slots_[result.slot].uploaded.reset();  // the caller may write it
    }
    for (int index = 0; index < std::ssize(slots_); ++index) {
        Slot& slot = slots_[index];
        if (slot.is_written || !slot.is_used) slot.uploaded.reset();
        if (slot.uploaded) tape_->constants.push_back({index, slot.uploaded});
    }
    std::ranges::reverse(commands_);
    for (auto& command : commands_) {
        if (command.prepares && (slots_[command.slots[0]].uploaded || !slots_[command.slots[0]].is_used))
            continue;
        Tape::Command& kept = tape_->commands.emplace_back();
        kept.run = std::move(command.run);
        for (const int slot : command.slots) {
            if (!outlives[slot]) kept.last_uses.push_back(slot);
            outlives[slot] = true;
        }
    }
    std::ranges::reverse(tape_->commands);
}

}  // namespace clave::detail
