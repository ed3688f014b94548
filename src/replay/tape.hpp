#pragma once

// What a trace leaves: the commands that it queued, over numbered slots in place of buffers.

#include <clave/tape.hpp>

#include "array/storage.hpp"
#include "types/variables.hpp"

#include <atomic>
#include <functional>
#include <memory>
#include <vector>

namespace clave::detail {

/// A view of a slot, which is -1 for a view with no storage.
struct Place {
    int slot = -1;
    DType dtype;
    Layout layout;
    bool is_writable = true;

    /// Whether a view is like it in all but its storage and its offset.
    bool fits(const AnyView& view) const;
};

Place place_at(int slot, const AnyView& view);

/// One replay's storage for each slot, and its value of each variable.
struct Playback {
    cl_mem buffer(int slot) const { return storages[slot]->buffer("compile", Use::read); }
    AnyView view(const Place& place) const;

    std::vector<std::shared_ptr<Storage>> storages;
    std::vector<Number> numbers;
};

/// Threads may play it at once.
struct Tape {
    /// A storage that was there before the call.
    struct Outside {
        int slot = -1;
        /// Whether the function found it other than as an argument, so that no other may stand in.
        bool is_captured = false;
        std::weak_ptr<Storage> captured{};
        ByteRange written{};
        /// What the arguments view, if a copy may stand in for it.
        ByteRange copyable{};
    };
    /// Items that came from the host, and that nothing writes.
    struct Constant {
        int slot;
        std::shared_ptr<Storage> items;
    };
    struct Command {
        std::function<void(Playback&)> run;
        std::vector<int> last_uses;  ///< the slots that go after it
    };

    std::vector<Device> devices;  ///< of each slot; they outlive the kernels
    std::uint64_t recording = 0;  ///< its id
    Variables variables;
    std::vector<Place> arguments;
    std::vector<Outside> outside;
    std::vector<Constant> constants;
    std::vector<Command> commands;
    std::vector<Place> results;

    /// The offsets at which it last took copies, as a sum, and how often in a row.
    mutable std::atomic<std::int64_t> last_shift{0};
    mutable std::atomic<int> repeats{0};
};

}  // namespace clave::detail
