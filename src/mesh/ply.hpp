#pragma once

#include "mesh/ply_header.hpp"
#include "mesh/stored_number.hpp"
#include "mesh/transform.hpp"

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace clave::detail {

/// What a transform does to each record of a PLY element. Properties are given by their index.
struct PlyPlan {
    struct Triple {
        Attribute attribute;
        std::array<std::size_t, 3> properties;
    };

    const PlyElement& element;
    const std::string& path;
    std::vector<Triple> triples{};
    std::vector<std::size_t> normal_lists{};  ///< lists of packed xyz to turn
    std::optional<std::size_t> corners{};     ///< the vertex indices of a face to reverse
    std::optional<std::size_t> strips{};      ///< triangle strips to reverse

    /// Whether the first triple is a position.
    bool has_points() const { return !triples.empty() && triples[0].attribute == Attribute::point; }
    /// How many items of a list in a reversed face belong to each corner, or 0 if the list is to stay.
    std::size_t items_per_corner(std::size_t property, std::size_t length, std::size_t corner_count) const;
    /// How many normals are in one of the `normal_lists`.
    std::size_t normal_count(std::size_t property, std::size_t length) const;
    /// Refuses `strips` that have grown past what their length's type can count.
    void require_strips_fit(std::size_t length) const;
};

/// Triangle strips, with negative indices between them, facing the other way: the positions of the indices to
/// write. A strip's triangles alternate, so repeating its first index, or ceasing to, turns every one.
std::vector<std::size_t> reversed_strips(std::span<const double> indices);

void transform_ply_text(const MeshTransform& transform, InputFile& input, const PlyHeader& header,
                        std::span<const PlyPlan> plans, const std::string& output);
void transform_ply_binary(const MeshTransform& transform, const InputFile& input, const PlyHeader& header,
                          std::span<const PlyPlan> plans, const std::string& output);

}  // namespace clave::detail
