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

/// How far a stream moves from the located row to the next.
std::string to_next_row(const Plan& plan, std::size_t stream) {
    std::string distance = stride_name(stream, 0);
    for (int axis = 1; axis < plan.vector_axis; ++axis) {
        distance = format("(i{0} + 1 < extent{0} ? {1} : {2} - i{0} * {1})", axis, stride_name(stream, axis),
                          distance);
    }
    return distance;
}

/// Statements that find the real row and column of the flat form's item, and where each wrapped stream's
/// lanes lie.
Lines locate_in_rows(const Plan& plan, int lanes) {
    const int last = plan.vector_axis;
    Lines lines =
        Lines{"const uint index = flat + (j);"} + locate_streams(plan, 0, plan.rank, "offset", "first");
    lines.push_back(format("const uint row = i{}, column = i{};", last - 1, last));
    for (std::size_t s = 0; s < plan.streams.size() && lanes > 1; ++s) {
        if (plan.streams[s].walk != Walk::wrapped) continue;
        lines.push_back(format("const JOIN(int, WIDTH) ahead{} = LANES_AHEAD({}, {});", s,
                               to_next_row(plan, s), stride_name(s, last)));
    }
    return lines;
}

/// Statements that compute and store `lanes` items, `j` past the located one.
Lines write_items(const Plan& plan, int lanes) {
    Lines lines;
    if (plan.form == Form::flat) lines = locate_in_rows(plan, lanes);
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
    return format("#define SHORT_ROW {}\n#define COLUMNS extent{}\n{}", short_row, plan.vector_axis,
                  embedded("codegen/flat.cl")) +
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
           format(
               "#define PER_GROUP {}\n#define BYPASS_CACHE {:d}\n#define SKEWED {:d}\n#define PARAMETERS "
               "{}\n",
               plan.per_group, plan.bypasses_cache, plan.is_skewed, parameters(plan)) +
           define("ALIASES", aliases(plan)) +
           (tiled ? tile_macros(plan) : (plan.form == Form::flat ? flat_macros(plan) : rows_macros(plan))) +
           define("ONE_ITEM(j)", write_items(plan, 1)) +
           define("ONE_VECTOR(j)", write_items(plan, plan.lanes)) +
           format("{}{}", embedded(format("codegen/access_{}.cl", shape)),
                  embedded(format("codegen/{}_{}.cl", tiled ? "tiles" : "elementwise", shape)));
}

}  // namespace clave::detail
