#pragma once

#include <clave/geometry.hpp>

#include "runtime/context.hpp"

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace clave::detail {

/// The public name of a stage's operation.
std::string_view name_of(const VertexStage& stage);

/// How many times the mesh is transformed.
std::uint64_t matrix_count(const VertexStage& stage);

/// `2 vertices`, or `2 vertices under 5 matrices`.
std::string describe_mesh(const VertexStage& stage, std::uint64_t vertices);

/// Vertices in a device's memory, whose own numbers lie side by side.
struct Mesh {
    const AnyView& view;  ///< starts at the first number
    std::uint64_t count;
    std::uint64_t width;
    std::int64_t stride;  ///< in numbers
};

/// A stage whose arguments are checked and rounded to one number type, ready to launch.
class StageKernel {
public:
    /// `width` is the output's, whose fourth number is padding if it `lacks_w`. `results` counts those of the
    /// whole call, which a launch may be a part of.
    StageKernel(const VertexStage& stage, const Device& device, DType dtype, std::uint64_t width,
                bool lacks_w, std::uint64_t results);

    /// Chooses the matrices for later launches. One is a kernel argument, and more are sent to the device.
    void select(std::uint64_t first, std::uint64_t count);

    /// Fills contiguous outputs; only a projection has flags. Under several matrices, the outputs may be for
    /// the results after the first `skipped`. A result may overlap no vertex but its own.
    void launch(const Mesh& mesh, const AnyView& output, const AnyView& flags,
                std::uint64_t skipped = 0) const;

private:
    std::string_view operation_;
    VertexStage::Kind kind_;
    const Device& device_;
    Context& context_;
    DType dtype_;
    std::uint64_t width_;
    bool drops_w_;
    Tuned& tuned_;
    bool bypass_cache_;
    std::vector<std::byte> matrices_;  ///< 16 numbers each, column by column
    std::vector<std::byte> viewport_;  ///< four scales, then four offsets
    std::span<const std::byte> selected_;
    AnyView sent_;
};

}  // namespace clave::detail
