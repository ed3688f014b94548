#pragma once

// The two kernels under the scans and selections, which read their operands once.

#include <clave/scan.hpp>

#include "ops/sequence.hpp"
#include "runtime/tuned.hpp"

#include <optional>

namespace clave::detail {

/// A tile's cells must fit the least local memory that OpenCL allows.
inline constexpr std::size_t largest_scanned_item = 1024;
/// Larger items are better found first and moved afterwards.
inline constexpr std::size_t largest_compressed_item = 64;

/// What marks an item: nothing, a bool, or a key that differs from the one before.
struct Marks {
    enum class Kind : std::uint8_t { none, flags, keys };
    Kind kind = Kind::none;
    AnyExpr source{};
};

/// A checked `Combiner`: one of the two is set.
struct Combination {
    const MapFunction* operation = nullptr;
    std::shared_ptr<const UserFunction> function{};

    /// Of a built-in operation; else empty.
    std::string_view name() const;
    /// Defines a function of two items, or of two vectors of them.
    std::string definition(DType dtype, std::string_view function_name = "clave_operate",
                           int lanes = 1) const;
    /// What that calls.
    Extras extras(DType dtype, int lanes) const;
};

/// Defines OUT_TYPE, and TO_OUT and TO_OUTS, which make such items of one sum or of `lanes`. Only halves
/// differ from their sums, which are floats.
std::string output_definition(DType sums, DType output, int lanes);

/// What the kernels of scans and selections read: `value`, and perhaps `flag`, `key` and `initial`.
std::vector<Sequence::Part> scanned_parts(const AnyExpr& values, const Marks& marks,
                                          const std::optional<AnyExpr>& initial);

/// Operands that are not empty, and their division into tiles.
class SinglePass {
public:
    /// For a compression.
    SinglePass(std::string_view operation, const AnyExpr& values, const Marks& marks);
    /// For a scan, which is exclusive if it has an initial value.
    SinglePass(std::string_view operation, const AnyExpr& values, const Marks& marks, Combination combination,
               const std::optional<AnyExpr>& initial);

    const Sequence& input() const { return input_; }

    /// Writes as many marked items as fit a contiguous target, and gives the number of all of them.
    std::uint64_t compress(const AnyView& target) const;
    /// The target is contiguous, and overlaps no input other than item for item. Floats may go into halves.
    void scan(const AnyView& target) const;
    /// Writes each run's key and combined values to contiguous targets with room for all; gives their number.
    std::uint64_t reduce_runs(const AnyView& keys, const AnyView& values) const;

private:
    struct Tiling {
        std::uint64_t group = 1;
        std::uint64_t rounds = 1;
        std::uint64_t run = 1;
        std::uint64_t items = 0;
        std::uint64_t fan = 0;
        std::uint64_t span = 1;
        std::uint64_t cell_bytes = 0;
    };

    Tiling divide() const;
    std::uint64_t node_words() const;
    bool is_scan() const { return combination_.operation != nullptr || combination_.function != nullptr; }
    /// Gives the board, whose second word is then the result's length.
    AnyView run(const AnyView& target, const AnyView* keys) const;
    std::string source(DType output, bool aligned, bool bypass) const;

    std::string_view operation_;
    Device device_;
    Tuned& tuned_;
    const Tuning& tuning_;
    DType dtype_;
    Marks marks_;
    Combination combination_;
    bool exclusive_;
    std::uint64_t position_bytes_;
    Tiling tiling_;
    Sequence input_;
};

/// Checks a combiner, and gives the values, for a function in its type.
std::pair<Combination, AnyExpr> check_combiner(std::string_view operation, const Combiner& combine,
                                               const AnyExpr& values);

}  // namespace clave::detail
