#include "ops/linalg/arithmetic.hpp"

#include "codegen/helpers.hpp"
#include "core/embedded.hpp"
#include "types/types.hpp"

#include <fmt/core.h>

namespace clave::detail {
namespace {

/// Signed integers go as unsigned ones, whose overflow is defined and gives the same bits.
std::string_view lane_name(DType dtype) {
    return item_type(dtype.is_integer() ? integer_type(dtype.size(), false) : part_type(dtype.scalar()))
        .storage;
}

/// Names the pair of conversions in arithmetic.cl.
std::string_view form_of(DType dtype) {
    if (dtype == sum_type(dtype)) return "plain";
    return dtype.is_integer() ? "integer" : item_type(dtype.scalar()).name;
}

}  // namespace

DType sum_type(DType dtype) {
    if (dtype.size() >= 4) return dtype;
    return dtype.is_integer() ? integer_type(4, dtype.is_signed()) : ScalarType::float32;
}

std::string widening_of(DType dtype) { return fmt::format("widen_{}", form_of(dtype)); }

std::string conversions_of(DType dtype) {
    Helpers helpers;
    for (int lanes = 1; dtype.is_half() && lanes <= 16; lanes *= 2) helpers.add_type(dtype, lanes);
    return helpers.text();
}

std::string arithmetic_source(DType input, DType output) {
    const DType sum = sum_type(input);
    return fmt::format(
        "{}#define REAL {}\n#define SUM_BYTES {}\n#define IS_INTEGER {:d}\n#define IS_COMPLEX {:d}\n"
        "#define INPUT_LANE {}\n#define WIDEN_INPUT {}\n"
        "#define OUTPUT_LANE {}\n#define WIDEN_OUTPUT {}\n#define NARROW_OUTPUT narrow_{}\n{}",
        conversions_of(input.is_half() ? input : output), lane_name(sum), sum.size(), sum.is_integer(),
        sum.is_complex(), lane_name(input), widening_of(input), lane_name(output), widening_of(output),
        form_of(output), embedded("ops/linalg/arithmetic.cl"));
}

}  // namespace clave::detail
