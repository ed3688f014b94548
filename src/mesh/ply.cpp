// Decides from the names in a PLY header what a transform changes.

#include "mesh/ply.hpp"

#include "core/fail.hpp"
#include "mesh/transform.hpp"
#include "types/types.hpp"

#include <algorithm>
#include <initializer_list>
#include <set>

namespace clave::detail {
namespace {

using Names = std::initializer_list<std::string_view>;
using Axes = std::array<std::string_view, 3>;

constexpr std::array<Axes, 3> normal_names{
    {{"nx", "ny", "nz"}, {"normal_x", "normal_y", "normal_z"}, {"normalx", "normaly", "normalz"}}};

bool is_one_of(std::string_view name, Names names) {
    return std::find(names.begin(), names.end(), name) != names.end();
}

bool mentions(std::string_view name, Names parts) {
    return std::any_of(parts.begin(), parts.end(),
                       [&](std::string_view part) { return name.find(part) != std::string_view::npos; });
}

bool is_vertex(const PlyElement& element) { return is_one_of(element.name, {"vertex", "vertices"}); }

bool is_face(const PlyElement& element) {
    return is_one_of(element.name,
                     {"face", "faces", "polygon", "polygons", "triangle", "triangles", "multi_texture_face"});
}

bool is_normal_list(const PlyProperty& property) {
    return property.length_type && DType(property.type).is_float() && mentions(property.name, {"normal"});
}

bool is_unsigned(ScalarType type) {
    return visit_type(type, []<class T>(T) { return std::is_unsigned_v<T>; });
}

[[noreturn]] void refuse(const PlyPlan& plan, const PlyProperty& property, std::string_view cause) {
    fail<FileError>("{}:{}: '{}' of '{}' {}", plan.path, property.line, property.name, plan.element.name,
                    cause);
}

std::optional<std::size_t> find_property(const PlyPlan& plan, Names names) {
    std::optional<std::size_t> found;
    for (std::size_t i = 0; i < plan.element.properties.size(); ++i) {
        const PlyProperty& property = plan.element.properties[i];
        if (!is_one_of(property.name, names)) continue;
        if (found) refuse(plan, property, "is declared twice");
        found = i;
    }
    return found;
}

void require_movable(const PlyPlan& plan, const PlyProperty& property, Attribute attribute) {
    if (property.type == ScalarType::int64 || property.type == ScalarType::uint64) {
        refuse(plan, property, "is a 64-bit integer, whose digits float64 would lose");
    }
    if (attribute == Attribute::normal && is_unsigned(property.type)) {
        refuse(plan, property, "is unsigned, so the normals are packed in a way that PLY does not define");
    }
}

void add_triple(PlyPlan& plan, Attribute attribute, const Axes& names) {
    const auto is_declared = [&](std::string_view name) { return find_property(plan, {name}).has_value(); };
    if (attribute == Attribute::normal && std::none_of(names.begin(), names.end(), is_declared)) return;
    PlyPlan::Triple triple{attribute, {}};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const std::optional<std::size_t> found = find_property(plan, {names[axis]});
        if (!found) {
            fail<FileError>("{}:{}: '{}' needs {}, {} and {}, but has no '{}'", plan.path, plan.element.line,
                            plan.element.name, names[0], names[1], names[2], names[axis]);
        }
        const PlyProperty& property = plan.element.properties[*found];
        if (property.length_type) refuse(plan, property, "is a list, and must be one number");
        require_movable(plan, property, attribute);
        triple.properties[axis] = *found;
    }
    plan.triples.push_back(triple);
}

void add_normals(PlyPlan& plan) {
    for (const Axes& names : normal_names) add_triple(plan, Attribute::normal, names);
    for (std::size_t i = 0; i < plan.element.properties.size(); ++i) {
        if (is_normal_list(plan.element.properties[i])) plan.normal_lists.push_back(i);
    }
}

/// Whether a property is the first of three that are neither the position nor a known normal, as `vx`,
/// `x_origin` or `rotation_0` is. Numbered properties may as well be colours or features, so their name
/// counts.
bool starts_other_vector(const std::string& name, const std::set<std::string_view>& names) {
    const auto is_normal = [&](const Axes& axes) { return axes[0] == name; };
    if (name == "x" || std::any_of(normal_names.begin(), normal_names.end(), is_normal)) return false;
    const auto starts_three = [&](std::size_t at, char first) {
        std::string other = name;
        const auto has_next = [&] {
            ++other[at];
            return names.contains(other);
        };
        return name[at] == first && has_next() && has_next();
    };
    const std::size_t last = name.size() - 1;
    if (starts_three(last, 'x') || (name.starts_with("x_") && starts_three(0, 'x'))) return true;
    return (starts_three(last, '0') || starts_three(last, '1')) &&
           mentions(name, {"normal", "tangent", "rot", "quat", "orient", "dir", "axis", "vel", "vec"});
}

/// Refuses directions and lengths that would stay behind. A Gaussian splat has a quaternion, colours that
/// depend on the direction of view, and three scales.
void require_nothing_left_behind(const PlyPlan& plan, const MeshTransform& transform) {
    std::set<std::string_view> names;
    for (const PlyProperty& property : plan.element.properties) names.insert(property.name);
    const bool scales = !transform.keeps_lengths();
    for (const PlyProperty& property : plan.element.properties) {
        if ((transform.changes_normals() || scales) &&
            is_one_of(property.name, {"rot_0", "f_rest_0", "scale_0"})) {
            refuse(plan, property,
                   "belongs to a Gaussian splat, whose shapes and colours would not follow; a splat can only "
                   "be translated");
        }
        if (transform.changes_normals() && starts_other_vector(property.name, names))
            refuse(plan, property,
                   "is part of a vector that would not be turned; rename it if it is to stay as it is");
        if (scales && property.name == "radius")
            refuse(plan, property,
                   "is a length that would not be scaled; rename it if it is to stay as it is");
    }
}

std::size_t find_indices(const PlyPlan& plan) {
    const auto found = find_property(
        plan, {"vertex_indices", "vertex_index", "vertex_ids", "vertices", "texture_vertex_indices"});
    if (!found || !plan.element.properties[*found].length_type) {
        fail<FileError>("{}:{}: a mirror must reverse each of '{}', which has no list 'vertex_indices'",
                        plan.path, plan.element.line, plan.element.name);
    }
    return *found;
}

void add_strips(PlyPlan& plan) {
    plan.strips = find_indices(plan);
    for (const PlyProperty& property : plan.element.properties) {
        if (property.length_type && &property != &plan.element.properties[*plan.strips]) {
            refuse(plan, property, "is a list, which cannot follow the strips when a mirror reverses them");
        }
    }
}

/// A plan for each element that has records. Refuses a file that the transform would leave inconsistent.
std::vector<PlyPlan> plan_ply(const PlyHeader& header, const MeshTransform& transform,
                              const std::string& path) {
    if (std::none_of(header.elements.begin(), header.elements.end(), is_vertex)) {
        fail<FileError>("'{}' has no element 'vertex'", path);
    }
    std::vector<PlyPlan> plans;
    for (const PlyElement& element : header.elements) {
        if (element.count == 0) continue;
        PlyPlan plan{element, path};
        if (is_vertex(element)) add_triple(plan, Attribute::point, {"x", "y", "z"});
        const bool has_normals =
            is_vertex(element) || is_face(element) || is_one_of(element.name, {"normal", "normals"});
        if (has_normals) require_nothing_left_behind(plan, transform);
        if (has_normals && transform.changes_normals()) add_normals(plan);
        if (transform.mirrors() && is_face(element)) plan.corners = find_indices(plan);
        if (transform.mirrors() && element.name == "tristrips") add_strips(plan);
        if (transform.mirrors() && !is_face(element) && mentions(element.name, {"face"})) {
            for (const PlyProperty& property : element.properties) {
                if (property.length_type)
                    refuse(plan, property, "may belong to the corners of faces, which a mirror reverses");
            }
        }
        if (!element.properties.empty()) plans.push_back(plan);
    }
    return plans;
}

}  // namespace

std::size_t PlyPlan::items_per_corner(std::size_t property, std::size_t length,
                                      std::size_t corner_count) const {
    if (corner_count < 3 || length == 0 || length % corner_count != 0) return 0;
    if (property == corners) return 1;
    const std::size_t each = length / corner_count;
    const PlyProperty& list = element.properties[property];
    // Three numbers on a triangle may be one normal or colour for all of it.
    if (is_normal_list(list)) return each == 3 ? 3 : 0;
    if (mentions(list.name,
                 {"texcoord", "uv", "corner", "wedge", "normal_ind", "color_ind", "texture_vertex_ind"}))
        return each;
    if (mentions(list.name, {"color", "colour"})) return length > 4 ? each : 0;
    refuse(*this, list,
           "may belong to the corners, which a mirror reverses; if it does, put 'corner' in its name");
}

std::size_t PlyPlan::normal_count(std::size_t property, std::size_t length) const {
    if (length % 3 != 0) {
        refuse(*this, element.properties[property], fmt::format("has {} numbers, not 3 a normal", length));
    }
    return length / 3;
}

void PlyPlan::require_strips_fit(std::size_t length) const {
    const PlyProperty& list = element.properties[*strips];
    if (!Number(length).as(*list.length_type)) {
        refuse(*this, list,
               fmt::format("needs {} indices once mirrored, more than {} can count", length,
                           DType(*list.length_type)));
    }
}

std::vector<std::size_t> reversed_strips(std::span<const double> indices) {
    std::vector<std::size_t> order;
    for (std::size_t i = 0; i < indices.size(); ++i) {
        const bool starts_strip = (i == 0 || indices[i - 1] < 0) && i + 2 < indices.size() &&
                                  std::min({indices[i], indices[i + 1], indices[i + 2]}) >= 0;
        const std::size_t copies = !starts_strip ? 1 : indices[i] == indices[i + 1] ? 0 : 2;
        order.insert(order.end(), copies, i);
    }
    return order;
}

void transform_ply(const MeshTransform& transform, InputFile& input, const std::string& output) {
    const PlyHeader header = read_ply_header(input);
    const std::vector<PlyPlan> plans = plan_ply(header, transform, input.path());
    if (header.order) return transform_ply_binary(transform, input, header, plans, output);
    transform_ply_text(transform, input, header, plans, output);
}

}  // namespace clave::detail
