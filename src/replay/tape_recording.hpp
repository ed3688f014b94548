#pragma once

#include "replay/tape.hpp"
#include "runtime/recording.hpp"

#include <map>
#include <string>
#include <unordered_map>

namespace clave::detail {

/// Makes a tape of one call. Slots and their roles are in slots.cpp, and commands in commands.cpp.
class TapeRecording final : public Recording {
public:
    /// Replaces each array with a stand-in, a view of the same items that can be told from all others.
    explicit TapeRecording(std::span<AnyView> arrays);
    TapeRecording(const TapeRecording&) = delete;
    TapeRecording& operator=(const TapeRecording&) = delete;
    ~TapeRecording();

    /// These have the contracts of `Tracer`'s.
    Number add_variable(const Number& value) { return tape_->variables.add_input(value); }
    void take_results(std::vector<AnyView> results) { results_ = std::move(results); }
    bool leaves_arrays() const;
    Traced finish();

private:
    struct Slot {
        Context* context = nullptr;
        std::shared_ptr<Storage> outside{};   ///< null for one that the trace allocated
        std::shared_ptr<Storage> stand_in{};  ///< of an argument
        std::shared_ptr<Storage> uploaded{};  ///< a copy of all that it holds, unless it is written
        std::uint64_t bytes = 0;
        ByteRange viewed{};  ///< by the arguments
        bool is_captured = false;
        bool is_written = false;
        bool is_used = false;
    };
    struct Command {
        std::function<void(Playback&)> run;
        std::vector<int> slots;
        /// It only allocates or uploads its one slot, and so goes if that is unused or constant.
        bool prepares = false;
    };

    void made(const std::shared_ptr<Storage>& storage) override;
    void meet(const AnyView& view) override;
    void use(Storage& storage, cl_mem memory, bool writes) override;
    void check(std::span<const Root> roots) override;
    void allocated(Context& context, cl_mem memory, std::uint64_t bytes) override;
    void uploaded(cl_mem memory, ByteRange range) override;
    void copied(cl_mem from, ByteRange range, cl_mem to, std::uint64_t offset) override;
    void filled(cl_mem memory, ByteRange range, std::uint64_t word) override;
    void launched(KernelPtr kernel, std::vector<RecordedArgument> arguments, const RangeData& range,
                  const Work& work) override;
    int slot_of(cl_mem memory) override;
    void repeat(std::vector<AnyView> views, std::vector<Number> numbers, Step step) override;
    [[noreturn]] void refuse(std::string_view action) override;

    int outside_slot(Storage& storage);
    /// Allocates it in a replay at this point, as the trace did.
    int allocated_slot(Context& context, std::uint64_t bytes);
    Place place_of(const AnyView& view, Use use);
    void add(std::vector<int> slots, std::function<void(Playback&)> run);
    /// Moves the commands to the tape, and has each slot go after its last use.
    void write_commands();

    std::shared_ptr<Tape> tape_ = std::make_shared<Tape>();
    std::map<const Context*, Device> devices_;
    std::vector<Slot> slots_;
    std::vector<Command> commands_;
    std::unordered_map<cl_mem, int> by_memory_;  ///< as of each buffer's latest owner
    std::unordered_map<const Storage*, int> by_storage_;
    std::vector<std::weak_ptr<Storage>> made_;  ///< these count the views
    std::vector<AnyView> arguments_;
    std::vector<AnyView> results_;
    std::string refusal_;  ///< the first, which the function may have caught
};

}  // namespace clave::detail
