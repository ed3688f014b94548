#include "codegen/items.hpp"

#include "types/types.hpp"

#include <fmt/format.h>

namespace clave::detail {

using fmt::format;

std::string type_name(DType dtype, int lanes) {
    if (dtype.is_complex()) return "clave_c" + opencl_name(part_type(dtype.scalar()), lanes);
    return dtype.is_number() ? opencl_name(dtype.scalar(), lanes) : format("clave_bytes{}", dtype.size());
}

std::string integer_name(DType dtype, bool is_signed, int lanes) {
    return opencl_name(integer_type(dtype.size(), is_signed), lanes);
}

std::string helper_name(std::string_view function, DType dtype, int lanes) {
    if (!dtype.is_half() && !dtype.is_complex())
        return format("clave_{}_{}", function, type_name(dtype, lanes));
    return format("clave_{}_{}x{}", function, dtype.name(), lanes);
}

std::string splat(DType dtype, int lanes, const std::string& item) {
    if (!dtype.is_complex() || lanes == 1) return format("({})({})", type_name(dtype, lanes), item);
    return format("{}({})", helper_name("splat", dtype, lanes), item);
}

std::string lane_of(DType dtype, int lane) {
    return dtype.is_complex() ? format(".s{:x}{:x}", 2 * lane, 2 * lane + 1) : format(".s{:x}", lane);
}

std::string every_other_lane(DType dtype, int lanes, int first) {
    if (!dtype.is_complex()) return first == 0 ? ".even" : ".odd";
    std::string text = ".s";
    for (int lane = first; lane < lanes; lane += 2) text += lane_of(dtype, lane).substr(2);
    return text;
}

std::string load_vector(DType dtype, int lanes, const std::string& place) {
    if (!dtype.is_complex()) return format("LOAD({}, {})", type_name(dtype, 1), place);
    return format("LOAD_PARTS({}, {}, {})", opencl_name(part_type(dtype.scalar())), 2 * lanes, place);
}

std::string load_private(DType dtype, int lanes, const std::string& place) {
    return format("load_private({0}, {1}, (const {0}*)({2}))", opencl_name(part_type(dtype.scalar())),
                  dtype.is_complex() ? 2 * lanes : lanes, place);
}

std::string store_vector(std::string_view macro, DType dtype, int lanes, const std::string& value,
                         const std::string& place) {
    if (!dtype.is_complex() || macro == "STORE")
        return format("{}({}, {}, {});", macro, type_name(dtype, 1), value, place);
    return format("STORE_PARTS({}, {}, {}, {});", opencl_name(part_type(dtype.scalar())), 2 * lanes, value,
                  place);
}

std::string as_bool(const std::string& comparison, int lanes) {
    return format("convert_{0}({1}) & ({0})1", opencl_name(ScalarType::uint8, lanes), comparison);
}

std::string cast_code(DType from, DType to, const std::string& operand, int lanes) {
    const auto call = [lanes](std::string_view function, DType dtype, const std::string& argument) {
        return format("{}({})", helper_name(function, dtype, lanes), argument);
    };
    if (from == to) return operand;
    if (from.is_half()) return cast_code(ScalarType::float32, to, call("widen", from, operand), lanes);
    if (to.is_half()) {
        // Rounding to the nearest float first could make a tie where there was none.
        return call("narrow", to,
                    rounds_twice(from, to) ? call("round_to_odd", from, operand)
                                           : cast_code(from, ScalarType::float32, operand, lanes));
    }
    if (to.is_complex()) {
        if (from.is_complex()) return format("convert_{}({})", opencl_name(to.scalar(), lanes), operand);
        return call("make", to, cast_code(from, part_type(to.scalar()), operand, lanes) + ", 0");
    }
    if (from.is_complex()) return as_bool(call("not_equal", from, operand + ", 0"), lanes);

    const std::string type = type_name(to, lanes);
    if (to == ScalarType::boolean)
        return as_bool(format("{} != ({})0", operand, type_name(from, lanes)), lanes);
    if (from.is_float() && to.is_integer()) {
        // Drivers do not all give the 0 for NaN that OpenCL asks of a saturating conversion.
        return format("convert_{0}_sat({1} == {1} ? {1} : ({2})0)", type, operand, type_name(from, lanes));
    }
    if (from == ScalarType::int32 && to == ScalarType::int64)
        return format("widen_int({}, {}, {})", type, opencl_name(ScalarType::uint32, lanes), operand);
    return format("convert_{}({})", type, operand);
}

std::string widened_code(DType dtype, const std::string& item, int lanes) {
    return cast_code(dtype, computed_type(dtype), item, lanes);
}

std::string rounded_code(DType dtype, const std::string& computed, int lanes) {
    return cast_code(computed_type(dtype), dtype, computed, lanes);
}

}  // namespace clave::detail
