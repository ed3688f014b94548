#include "kernel/declared_types.hpp"

#include "core/access.hpp"

#include <algorithm>
#include <optional>

namespace clave::detail {
namespace {

std::optional<Arg> declared_number(const Parameter& parameter, const Number& number) {
    if (parameter.is_half && parameter.dtype.is_number() && number.dtype() != ScalarType::uint16) {
        const std::optional<Number> rounded = number.as(ScalarType::float16);
        return rounded ? std::optional<Arg>(Number(ScalarType::uint16, rounded->data())) : std::nullopt;
    }
    if (!number.dtype().is_complex() || parameter.dtype.lanes() != 2) return std::nullopt;
    const ScalarType part = parameter.dtype.scalar();
    const std::optional<Number> rounded =
        DType(part).is_float() ? number.as(complex_type(part)) : std::nullopt;
    return rounded ? std::optional(Arg(parameter.dtype, rounded->data())) : std::nullopt;
}

std::optional<AnyView> declared_array(const Parameter& parameter, const AnyView& array) {
    const DType given = array.dtype();
    const DType wanted = parameter.dtype;
    const bool fits = given.is_complex() ? wanted.lanes() == 2 && wanted.scalar() == part_type(given.scalar())
                                         : given == ScalarType::float16 && parameter.is_half;
    if (!fits) return std::nullopt;
    if (given.size() == wanted.size()) return array.as(wanted);
    // Halves for a vector of them.
    const std::uint64_t lanes = wanted.size() / given.size();
    if (wanted.lanes() == 3 || !array.is_contiguous() || array.size() % lanes != 0 ||
        Access::layout(array).offset % static_cast<std::int64_t>(lanes) != 0)
        return std::nullopt;
    return array.reshape(Shape(array.size())).as(wanted);
}

}  // namespace

std::vector<Arg> in_declared_types(const UserKernel& kernel, std::span<const Arg> args) {
    const std::vector<Parameter>& parameters = kernel.signature.parameters;
    std::vector<Arg> declared;
    const auto own_copy = [&](std::size_t i) -> Arg& {
        if (declared.empty()) declared.assign(args.begin(), args.end());
        return declared[i];
    };
    for (std::size_t i = 0; i < std::min(args.size(), parameters.size()); ++i) {
        const Parameter& parameter = parameters[i];
        if (!parameter.has_dtype || (!parameter.is_half && parameter.dtype.lanes() != 2)) continue;
        const ArgData& arg = Access::data(args[i]);
        const bool is_pointer =
            parameter.kind == ParameterKind::global || parameter.kind == ParameterKind::constant;
        if (arg.kind == ArgData::Kind::number && parameter.kind == ParameterKind::value) {
            if (const std::optional<Arg> value = declared_number(parameter, arg.number)) own_copy(i) = *value;
        } else if (arg.kind == ArgData::Kind::array && is_pointer) {
            if (const auto array = declared_array(parameter, arg.array))
                Access::data(own_copy(i)).array = *array;
        }
    }
    return declared;
}

}  // namespace clave::detail
