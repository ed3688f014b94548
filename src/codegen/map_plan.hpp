#pragma once

#include "codegen/arrange.hpp"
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

/// Everything needed to generate an element-wise kernel and to launch it. Several outputs lie and align
/// alike.
struct Plan : Body {
    Form form = Form::rows;
    std::uint64_t per_group = 1;
    bool bypasses_cache = false;
    bool is_skewed = false;  ///< a GPU's output is one row, which starts within a vector
    std::uint64_t tile_width = 0;
    std::uint64_t tile_height = 0;

    std::uint64_t group_count() const;
    /// Equal for plans with the same source.
    std::string key() const;
};

Plan make_plan(Body body, const Tuning& tuning);

}  // namespace clave::detail
