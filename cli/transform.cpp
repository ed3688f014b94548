#include "commands.hpp"
#include "terminal.hpp"
#include "values.hpp"

#include <clave/error.hpp>
#include <clave/io.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numbers>
#include <string_view>
#include <utility>

namespace clave::cli {
namespace {

using Step = TransformRequest::Step;

[[noreturn]] void refuse(const Step& step, std::string_view form) {
    throw UsageError(fmt::format("{} takes {}, not '{}'", step.option, form, step.value));
}

/// Finite numbers between commas, or none at all if any part is something else.
std::vector<double> numbers_in(std::string_view text) {
    std::vector<double> numbers;
    for (const std::string& piece : comma_separated(std::string(text))) {
        std::string_view part = piece;
        part.remove_prefix(std::min(part.find_first_not_of(" +"), part.size()));
        const auto [stop, error] = std::from_chars(part.begin(), part.end(), numbers.emplace_back());
        if (error != std::errc() || stop != part.end() || !std::isfinite(numbers.back())) return {};
    }
    return numbers;
}

Mat4d scaling(const Step& step) {
    const std::vector<double> factors = numbers_in(step.value);
    if (factors.size() != 1 && factors.size() != 3) refuse(step, "S or X,Y,Z, such as 2.5 or 1,2,1");
    return factors.size() == 1 ? Mat4d::scale(factors[0])
                               : Mat4d::scale({factors[0], factors[1], factors[2]});
}

Mat4d translation(const Step& step) {
    const std::vector<double> shift = numbers_in(step.value);
    if (shift.size() != 3) refuse(step, "X,Y,Z, such as 0,1.5,-2");
    return Mat4d::translate({shift[0], shift[1], shift[2]});
}

Mat4d rotation(const Step& step) {
    const std::string_view text = step.value;
    const std::size_t letter =
        text.find(',') == 1 ? std::string_view("xyzXYZ").find(text[0]) : std::string_view::npos;
    const auto degrees =
        letter != std::string_view::npos ? numbers_in(text.substr(2)) : std::vector<double>();
    if (degrees.size() != 1) refuse(step, "AXIS,DEGREES with an axis of x, y or z, such as y,90");

    // Quarter turns are taken out first, so that they are exact.
    int quarters = 0;
    const double radians = std::remquo(degrees[0], 90.0, &quarters) * std::numbers::pi / 180;
    double sine = std::sin(radians);
    double cosine = std::cos(radians);
    for (int i = 0; i < (quarters & 3); ++i) cosine = -std::exchange(sine, cosine);

    const int from = static_cast<int>(letter + 1) % 3;
    const int to = (from + 1) % 3;
    Mat4d matrix;
    matrix(from, from) = matrix(to, to) = cosine;
    matrix(to, from) = sine;
    matrix(from, to) = -sine;
    return matrix;
}

Mat4d given_matrix(const Device& device, const Step& step) {
    const AnyArray value = read_array(step.option, step.value, {}, {device});
    const Shape& shape = value.shape();
    if (shape != Shape(4, 4) && shape != Shape(3, 4) && shape != Shape(3, 3) && shape != Shape(16)) {
        throw UsageError(
            fmt::format("--matrix takes shape (4, 4), (3, 4), (3, 3) or (16,), but '{}' has shape {}",
                        step.value, shape.to_string()));
    }
    if (value.dtype().is_complex())
        throw UsageError(
            fmt::format("--matrix takes real numbers, but '{}' is {}", step.value, value.dtype().name()));
    const AnyMapping items = value.view().map_read();
    const int columns = shape == Shape(3, 3) ? 3 : 4;
    Mat4d matrix;
    for (int i = 0; i < static_cast<int>(shape.size()); ++i) {
        matrix(i / columns, i % columns) =
            number_at(items, value.dtype(), static_cast<std::uint64_t>(i)).to_double();
    }
    return matrix;
}

Mat4d matrix_of(const Device& device, const Step& step) {
    if (step.option == "--scale") return scaling(step);
    if (step.option == "--rotate") return rotation(step);
    if (step.option == "--translate") return translation(step);
    return given_matrix(device, step);
}

}  // namespace

void run_transform(const Device& device, const TransformRequest& request) {
    Mat4d matrix;
    for (const Step& step : request.steps) matrix = matrix_of(device, step) * matrix;
    transform_file(device, matrix, request.input, request.output, &terminal());
}

}  // namespace clave::cli
