#pragma once

#include "codegen/body.hpp"
#include "tuning/tuning.hpp"

#include <cstdint>
#include <string>

namespace clave::detail {

/// How a kernel goes through its output.
enum class Form : std::uint8_t {
    rows,
    flat,   ///< as one row, because its real rows are too short or too odd for whole vectors
    tiles,  ///< of the last two axes, because some input lies the other way round
};

/// Rows shorter than this take the flat form on a CPU.
inline constexpr std::uint64_t short_row = 64;

/// A graph flattened for one output: everything needed to generate its kernel and to launch it.
/// The first stream is the output, and the last step the result.
struct Plan : Body {
    Form form = Form::rows;
    std::uint64_t per_group = 1;
    bool bypasses_cache = false;
    std::uint64_t tile_width = 0;
    std::uint64_t tile_height = 0;

    std::uint64_t group_count() const;
    /// Equal for plans with the same source.
    std::string key() const;
};

/// Plans writing a non-empty `output`, to whose shape the root broadcasts. `storage` is the output's.
Plan make_plan(const Node& root, const Layout& output, const Storage* storage, const Tuning& tuning);

}  // namespace clave::detail
