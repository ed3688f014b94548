// The entries of the arrays that come from nothing.

#include "evaluate/sources.hpp"
#include "graph/build.hpp"
#include "registry/entry.hpp"
#include "types/types.hpp"

namespace clave::detail {
namespace {

DType source_type(const Arguments& given, ScalarType otherwise) {
    if (given.has("dtype")) return given.dtype("dtype");
    return stand_in(given.device(), otherwise);
}

DType source_type(const Arguments& given) { return source_type(given, given.options().source_type); }

/// The type that a value brings along, or that a plain number of its kind has.
ScalarType own_type(const Value& value, const Arguments& given) {
    const auto* number = value.get_if<Number>();
    if (number == nullptr) return value.expr().dtype().scalar();
    if (number->dtype().is_complex()) return complex_type(given.options().source_type);
    if (number->dtype().is_float()) return given.options().source_type;
    return number->dtype().is_integer() && number->as(ScalarType::int64) ? ScalarType::int64
                                                                         : number->dtype().scalar();
}

AnyExpr filled(const Arguments& given, const Number& value, DType dtype) {
    const Shape shape = given.shape("shape");
    return make_expr(
        full_node(given.device(), shape, cast_node(number_node(value), dtype, given.name())->value));
}

AnyExpr full_source(const Arguments& given) {
    const Value& value = given["value"];
    if (shape_of(value).rank() != 0)
        fail("full: the value is one item, not an array of shape {}", shape_of(value));
    if (value.is<Number>() || !given.operand_of(value).device())
        return filled(given, given.number("value"), source_type(given, own_type(value, given)));
    const AnyExpr item =
        given.has("dtype") ? given.array_of(value).cast(given.dtype("dtype")) : given.array_of(value);
    return make_expr(reindex_node(node_of(item, "full"), {given.shape("shape")}, "full"));
}

AnyExpr linspace_source(const Arguments& given) {
    const std::complex<double> start = given.number("start").to_complex();
    const std::complex<double> stop = given.number("stop").to_complex();
    const DType first = own_type(given["start"], given);
    const DType last = own_type(given["stop"], given);
    const bool is_wide =
        part_type(first.scalar()) == ScalarType::float64 || part_type(last.scalar()) == ScalarType::float64;
    const ScalarType real = is_wide ? ScalarType::float64 : given.options().source_type;
    const bool is_complex = first.is_complex() || last.is_complex();
    const DType dtype = source_type(given, is_complex ? complex_type(real) : real);
    if (is_complex && !dtype.is_complex())
        fail("linspace: its ends are complex, so it cannot give {}", dtype);
    const auto spaced = [&](double from, double to) {
        return AnyExpr::linspace(given.device(), dtype, from, to, given.integer("count"));
    };
    if (!is_complex) return spaced(start.real(), stop.real());
    const AnyExpr imaginary =
        AnyExpr::call("multiply", {spaced(start.imag(), stop.imag()), std::complex(0.0, 1.0)});
    return AnyExpr::call("add", {spaced(start.real(), stop.real()), imaginary});
}

Number seed_of(const Arguments& given) {
    std::uint64_t* next = given.options().next_seed;
    // The seeds that are not given lie far from those that people type.
    if (!given.has("seed") && next != nullptr) return 0x9E3779B97F4A7C15 + (*next)++;
    std::optional<Number> exact = number_in(given["seed"]);
    if (exact) exact = convert_exactly(*exact, ScalarType::uint64);
    if (!exact) fail("{}: a seed is a whole number from 0 up, not {}", given.name(), describe(given["seed"]));
    return *exact;
}

template <auto Make>
AnyExpr random_source(const Arguments& given) {
    return Make(given.device(), source_type(given), given.shape("shape"), seed_of(given));
}

constexpr auto source_kind = Operation::Kind::source;

const Entry source_entries[] = {
    {{"iota", "*shape, dtype=None", "0, 1, 2 ... in row-major order, by default as `int64`.", source_kind},
     [](const Arguments& given) {
         return AnyExpr::iota(given.device(), source_type(given, ScalarType::int64), given.shape("shape"));
     }},
    {{"zeros", "*shape, dtype=None", "Items in which every byte is zero.", source_kind},
     [](const Arguments& given) {
         return AnyExpr::zeros(given.device(), source_type(given), given.shape("shape"));
     }},
    {{"ones", "*shape, dtype=None", "The number 1 throughout.", source_kind},
     [](const Arguments& given) { return filled(given, 1, source_type(given)); }},
    {{"full", "shape, value|fill_value, dtype=None", "One number or struct throughout.", source_kind},
     full_source},
    {{"linspace", "start, stop, count|num, dtype=None",
      "`count` evenly spaced numbers, from exactly `start` to exactly `stop`.", source_kind},
     linspace_source},
    {{"random_uniform", "shape, seed=None, dtype=None",
      "Floats from 0 to below 1, or integers over their whole range; the same on every device.", source_kind},
     random_source<uniform_source>},
    {{"random", "*shape, seed=None, dtype=None", "`random_uniform`, with the extents one by one.",
      source_kind},
     random_source<uniform_source>},
    {{"random_normal", "shape, seed=None, dtype=None", "Finite numbers of mean 0 and variance 1.",
      source_kind},
     random_source<normal_source>},
};

}  // namespace
}  // namespace clave::detail
