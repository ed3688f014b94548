#pragma once

// What `compile` is made of in every language: a trace of one call, and the tape that plays it again.

#include <clave/any_view.hpp>
#include <clave/number.hpp>

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace clave::detail {

struct Tape;
class TapeRecording;

/// How many tapes a function keeps. The one that was used longest ago makes room.
inline constexpr std::size_t most_tapes = 64;

struct Traced {
    /// Null if the function has left an array behind, or has moved one that it captured.
    std::shared_ptr<const Tape> tape;
    std::vector<AnyView> results;
};

/// Records the work of this thread, which also runs as usual. It must end on the same thread.
class CLAVE_API Tracer {
public:
    /// Computes the arguments, and replaces each with the view that the function is to get.
    explicit Tracer(std::span<AnyView> arrays);
    Tracer(const Tracer&) = delete;
    Tracer& operator=(const Tracer&) = delete;
    ~Tracer();

    /// Whether this thread has one. It cannot have two.
    static bool is_open();

    /// Makes a number the next of those that `play` takes.
    Number add_variable(const Number& value);
    /// The caller then lets go of all its views of the results and the arguments.
    void take_results(std::vector<AnyView> results);
    /// Whether something else still has such a view, or one of another array that the function made.
    bool leaves_arrays() const;
    /// Computes the results together, and ends the recording.
    Traced finish();

private:
    std::unique_ptr<TapeRecording> recording_;
};

/// Queues a tape's work and gives its results, or does nothing if the arguments do not fit it. With
/// `may_copy`, an array that is only read may lie at another offset, as the batches of a loop do.
CLAVE_API std::optional<std::vector<AnyView>> play(const Tape& tape, std::span<const AnyView> arrays,
                                                   std::span<const Number> numbers, bool may_copy);

/// `AnyExpr::random_uniform` and `random_normal`, with a `uint64` seed that may be a variable.
CLAVE_API AnyExpr uniform_source(const Device& device, DType dtype, const Shape& shape, const Number& seed);
CLAVE_API AnyExpr normal_source(const Device& device, DType dtype, const Shape& shape, const Number& seed);

}  // namespace clave::detail
