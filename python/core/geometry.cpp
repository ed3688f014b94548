// The vertex stage. A matrix crosses as its 16 numbers, rows first.

#include "binding.hpp"

#include <clave/geometry.hpp>

namespace clave::python {
namespace {

using Reals = std::vector<double>;

using Stage = detail::VertexStage;

Reals numbers_of(const Mat4d& matrix) {
    Reals numbers(16);
    for (int i = 0; i < 16; ++i) numbers[i] = matrix(i / 4, i % 4);
    return numbers;
}

std::vector<Mat4d> matrices_of(const Reals& numbers) {
    std::vector<Mat4d> matrices;
    for (std::size_t first = 0; first + 16 <= numbers.size(); first += 16)
        matrices.push_back(Mat4d::from_rows(std::span(numbers).subspan(first, 16)));
    return matrices;
}

/// Only a projection has the six numbers of a viewport.
Stage stage_of(int kind, const auto& matrix, const Reals& v) {
    const Viewport viewport =
        v.empty() ? Viewport(1, 1) : Viewport(v.at(0), v.at(1), v.at(2), v.at(3), v.at(4), v.at(5));
    return {static_cast<Stage::Kind>(kind), matrix, viewport};
}

/// The matrix that a function of `Mat4` makes of these numbers.
Reals make_matrix(std::string_view name, const Reals& v) {
    const auto xyz = [&v](std::size_t first) {
        return Vec<double, 3>{v.at(first), v.at(first + 1), v.at(first + 2)};
    };
    if (name == "translate") return numbers_of(Mat4d::translate(xyz(0)));
    if (name == "scale") return numbers_of(Mat4d::scale(xyz(0)));
    if (name == "rotate") return numbers_of(Mat4d::rotate(v.at(0), xyz(1)));
    if (name == "look_at") return numbers_of(Mat4d::look_at(xyz(0), xyz(3), xyz(6)));
    if (name == "perspective") return numbers_of(Mat4d::perspective(v.at(0), v.at(1), v.at(2), v.at(3)));
    if (name == "orthographic")
        return numbers_of(Mat4d::orthographic(v.at(0), v.at(1), v.at(2), v.at(3), v.at(4), v.at(5)));
    return numbers_of(Mat4d::from_rows(v).inverse());
}

/// Gives the results and, for a projection, the flags. `targets` is empty, or has a view for each.
std::vector<AnyView> stage_on_device(int kind, const Reals& numbers, bool is_many, const AnyView& input,
                                     const Reals& window, const std::vector<AnyView>& targets) {
    const std::vector<Mat4d> matrices = matrices_of(numbers);
    const Stage stage = is_many ? stage_of(kind, matrices, window) : stage_of(kind, matrices.at(0), window);
    const bool has_flags = stage.kind == Stage::project;
    if (!targets.empty()) {
        stage.run(input, targets[0], has_flags ? targets.at(1) : AnyView());
        return targets;
    }
    auto [result, flags] = stage.run(input);
    if (has_flags) return {result.view(), flags.view()};
    return {result.view()};
}

/// `vertices` has the address, count, stride in bytes and width of rows that the caller keeps alive.
template <class T>
void stage_on_host(int kind, const Reals& numbers, const Device& device, const Counts& vertices,
                   const Reals& window, nb::handle result, nb::handle flags) {
    const HostBytes result_bytes(result, true);
    const HostBytes flag_bytes(flags, true);
    const Unlocked others_run;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): NumPy gives an address as an integer
    const Interleaved input(reinterpret_cast<const T*>(vertices.at(0)), vertices.at(1), vertices.at(2),
                            vertices.at(3));
    const std::vector<Mat4d> matrices = matrices_of(numbers);
    const std::span<T> output = result_bytes.items<T>();
    stage_of(kind, matrices, window).run(device, input, output, flag_bytes.items<std::uint8_t>());
}

}  // namespace

void bind_geometry(nb::module_& module) {
    module.def("make_matrix", make_matrix)
        .def("stage_on_device", stage_on_device, unlocked)
        .def("stage_on_host_floats", stage_on_host<float>)
        .def("stage_on_host_doubles", stage_on_host<double>);
}

}  // namespace clave::python
