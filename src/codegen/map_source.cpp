#include "codegen/map_source.hpp"

#include "codegen/body_code.hpp"
#include "core/embedded.hpp"

#include <fmt/format.h>

namespace clave::detail {
namespace {

using fmt::format;

/// A line for each stream that walks so. In `text`, {0} is its number and {1} its type.
Lines for_streams(const Plan& plan, Walk walk, std::string_view text) {
    Lines lines;
    for (std::size_t s = 0; s < plan.streams.size(); ++s) {
        if (plan.streams[s].walk == walk)
            lines.push_back(format(fmt::runtime(text), s, type_name(plan.streams[s].dtype, 1)));
    }
    return lines;
}

/// Statements that compute and store `lanes` items, `j` past the located one.
Lines write_items(const Plan& plan, int lanes) {
    Lines lines;
    if (plan.form == Form::flat) {
        lines.emplace_back(
            "const uint row = (uint)(flat + (j)) / (uint)extent1, column = flat + (j) - row * extent1;");
        if (lanes > 1) {
            lines = lines +
                    for_streams(plan, Walk::wrapped,
                                "const JOIN(int, WIDTH) ahead{0} = LANES_AHEAD(stride{0}_0, stride{0}_1);");
        }
    }
    return lines + compute_steps(plan, lanes) + store_results(plan, lanes, "STORE");
}

std::string rows_macros(const Plan& plan) {
    const int inner = plan.vector_axis;
    const std::string left =
        format("const long row_left = {} - i{};", inner == 0 ? "count" : format("extent{}", inner), inner);
    return "#define PREPARE\n" +
           define("LOCATE(index)", locate_streams(plan, 0, plan.rank, "offset", "at") + Lines{left});
}

std::string flat_macros(const Plan& plan) {
    return format("#define SHORT_ROW {}\n{}", short_row, embedded("codegen/flat.cl")) +
           define("PREPARE", for_streams(plan, Walk::cyclic,
                                         "REPEAT_ROW({1}, cycle{0}, p{0} + offset{0}, stride{0}_1)")) +
           define("LOCATE(index)", Lines{"const long flat = index, row_left = count - flat;"} +
                                       for_streams(plan, Walk::unit, "const long at{0} = offset{0} + flat;") +
                                       for_streams(plan, Walk::fixed, "const long at{0} = offset{0};"));
}

std::string tile_macros(const Plan& plan) {
    const int x = plan.vector_axis;
    const int y = x - 1;
    Lines corner = locate_streams(plan, 0, y, "offset", "plane");
    Lines row;
    for (std::size_t s = 0; s < plan.streams.size(); ++s) {
        corner.push_back(format("const long corner{0} = plane{0}{1}{2};", s, advance(plan, s, y, "top"),
                                advance(plan, s, x, "left")));
        row.push_back(format("const long at{0} = corner{0}{1};", s, advance(plan, s, y, "y")));
    }
    const std::string stage =
        format("STAGE_INPUT({{1}}, tile{{0}}, p{{0}} + corner{{0}}, stride{{0}}_{}, stride{{0}}_{})", x, y);
    return format(
               "#define TILE_WIDTH {}\n#define TILE_HEIGHT {}\n#define COLUMNS extent{}\n#define ROWS {}\n",
               plan.tile_width, plan.tile_height, x, y == 0 ? "(count / extent1)" : format("extent{}", y)) +
           define("DECLARE_TILES(space, height)",
                  for_streams(plan, Walk::staged, "space {1} tile{0}[TILE_WIDTH][height];")) +
           define("LOCATE_TILE(index)", corner) + define("STAGE", for_streams(plan, Walk::staged, stage)) +
           define("LOCATE_ROW", row);
}

}  // namespace

std::string generate_source(const Plan& plan) {
    const std::string_view shape = plan.gpu_shape ? "gpu" : "cpu";
    const bool tiled = plan.form == Form::tiles;
    return declarations(plan) +
           format("#define PER_GROUP {}\n#define BYPASS_CACHE {:d}\n#define PARAMETERS {}\n", plan.per_group,
                  plan.bypasses_cache, parameters(plan)) +
           define("ALIASES", aliases(plan)) +
           (tiled ? tile_macros(plan) : (plan.form == Form::flat ? flat_macros(plan) : rows_macros(plan))) +
           define("ONE_ITEM(j)", write_items(plan, 1)) +
           define("ONE_VECTOR(j)", write_items(plan, plan.lanes)) +
           format("{}{}", embedded(format("codegen/access_{}.cl", shape)),
                  embedded(format("codegen/{}_{}.cl", tiled ? "tiles" : "elementwise", shape)));
}

}  // namespace clave::detail
