#include "text/functions.hpp"

#include <clave/matmul.hpp>
#include <clave/reduce.hpp>

#include "core/layout.hpp"
#include "evaluate/evaluate.hpp"
#include "ops/reduce/names.hpp"
#include "runtime/kernel_log.hpp"
#include "text/algorithms.hpp"
#include "text/arguments.hpp"
#include "text/indexing_functions.hpp"
#include "types/types.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

namespace clave::detail {
namespace {

constexpr std::array<std::string_view, 8> source_names{
    "iota", "zeros", "ones", "full", "linspace", "random", "random_uniform", "random_normal"};
constexpr std::array<std::string_view, 8> other_names{"swapaxes", "matvec", "matmul",  "dot",
                                                      "cast",     "astype", "reshape", "transpose"};

constexpr std::array<std::string_view, 4> arithmetic_names{"add", "subtract", "multiply", "negative"};

bool is_among(const auto& names, std::string_view name) {
    return std::find(names.begin(), names.end(), name) != names.end();
}

std::optional<DType> type_named(std::string_view name) {
    static const auto names = type_names();
    const auto found = names.find(name);
    return found != names.end() ? std::optional(found->second) : std::nullopt;
}

DType to_type(const Value& value, std::string_view function) {
    if (!std::holds_alternative<DType>(value))
        fail("{}: expected a type, such as float32 or int64", function);
    return std::get<DType>(value);
}

Number to_number(const Value& value, std::string_view function) {
    const std::optional<Number> number = number_in(value);
    if (!number) fail("{}: expected a plain number", function);
    return *number;
}

Axis to_axis(const Value& value, std::string_view function) {
    const std::int64_t axis = to_integer(value, fmt::format("{}: the axis", function));
    return {static_cast<int>(std::clamp<std::int64_t>(axis, INT32_MIN, INT32_MAX))};
}

/// Two factors in the float type of their product. Vectors and structs are left for it to refuse.
std::pair<AnyExpr, AnyExpr> as_real(const AnyExpr& left, const AnyExpr& right, ScalarType real) {
    if (!left.dtype().is_number() || !right.dtype().is_number()) return {left, right};
    const NodePtr both[] = {node_of(left, "@"), node_of(right, "@")};
    const DType dtype = common_type("@", TypeRule::real, both, real).scalar;
    return {left.cast(dtype), right.cast(dtype)};
}

AnyExpr whole_product(const AnyExpr& left, const AnyExpr& right, Precision precision, ScalarType real) {
    const Shape& a = left.shape();
    const Shape& b = right.shape();
    const auto [first, second] = as_real(left, right, real);
    if (a.rank() > 1 && b.rank() > 1) return matmul(first, second, precision);
    if (b.rank() > 1) return matvec(view_of(second, "@").transpose({-2}, {-1}), first);
    if (a.rank() > 1) return matvec(first, second);
    AnyView row = view_of(first, "@");
    if (!row.is_contiguous()) row = row.clone();
    return matvec(row.reshape({1, a[0]}), second).view().reshape({});
}

/// A reduction's result with the reduced axes back, each of one item.
AnyView with_kept_axes(const AnyView& result, Shape shape, const std::optional<Axes>& axis) {
    for (int i = 0; i < shape.rank(); ++i) {
        if (!axis || i == (axis->begin()->index + shape.rank()) % shape.rank())
            shape = with_extent(shape, i, 1);
    }
    return result.reshape(shape);
}

}  // namespace

std::map<std::string, DType, std::less<>> type_names() {
    using enum ScalarType;
    std::map<std::string, DType, std::less<>> names{
        {"f32", float32}, {"f64", float64}, {"float", float64}, {"int", int64}};
    for (const ScalarType scalar : number_types()) names.emplace(DType(scalar).name(), scalar);
    return names;
}

void Functions::require_known(std::string_view name) {
    std::vector<std::string_view> names = AnyExpr::functions();
    names.insert(names.end(), source_names.begin(), source_names.end());
    names.insert(names.end(), reduction_names.begin(), reduction_names.end());
    names.insert(names.end(), other_names.begin(), other_names.end());
    names.insert(names.end(), indexing_names.begin(), indexing_names.end());
    names.insert(names.end(), algorithm_names.begin(), algorithm_names.end());
    if (is_among(names, name) || type_named(name)) return;
    const std::vector<std::string> nearest = nearest_first(name, {names.begin(), names.end()});
    fail("there is no function '{}'; nearest first, there are: {} ...", excerpt(name),
         fmt::join(nearest.begin(), nearest.begin() + 5, ", "));
}

Value Functions::call(std::string_view name, std::span<const Value> values,
                      std::span<const std::string_view> keywords) {
    TextArguments arguments(name, values, keywords);
    Value result = dispatch(name, arguments);
    arguments.finish();
    return result;
}

Value Functions::dispatch(std::string_view name, TextArguments& arguments) {
    if (is_among(source_names, name)) return source(name, arguments);
    if (is_among(reduction_names, name) || name == "dot") return reduction(name, arguments);
    if (name == "reshape") return reshape(arguments);
    if (is_among(algorithm_names, name)) return call_algorithm(name, arguments, *this);
    if (is_among(indexing_names, name)) return call_indexing(name, arguments, *this);
    const std::optional<DType> type = type_named(name);
    if (!type && !is_among(other_names, name)) {
        const std::span<const Value> operands = arguments.rest();
        arguments.finish();
        return elementwise(name, operands);
    }

    const Value& first = arguments.required("a");
    if (name == "transpose") return executor_.transpose(to_rows(first));
    if (name == "swapaxes") {
        const Axis one = to_axis(arguments.required("axis1"), name);
        return view_of(to_array(first), name).transpose(one, to_axis(arguments.required("axis2"), name));
    }
    if (name == "matvec" || name == "matmul") {
        const AnyExpr left = to_rows(first);
        const AnyExpr right = to_rows(arguments.required("b"));
        const bool is_plain = left.shape().rank() == 2 && right.shape() == Shape(left.shape()[1]);
        if (name == "matvec" && left.shape().rank() > 1 && !is_plain) {
            const auto [matrix, vector] = as_real(executor_.whole(left), executor_.whole(right), real_);
            return matvec(matrix, vector);
        }
        const Value* tf32 = name == "matmul" ? arguments.keyword("tf32") : nullptr;
        return product(left, right,
                       tf32 != nullptr && to_integer(*tf32, "tf32") != 0 ? Precision::tf32 : Precision::full);
    }
    const DType dtype = type ? *type : to_type(arguments.required("dtype"), name);
    // Numbers in the text are rounded only once.
    return detail::to_array(first, device_, real_on(device_)).cast(dtype);
}

AnyExpr Functions::source(std::string_view name, TextArguments& arguments) {
    const Value* given_type = arguments.keyword("dtype");
    const DType dtype = given_type != nullptr ? to_type(*given_type, name)
                                              : DType(name == "iota" ? ScalarType::int64 : real_);
    if (name == "linspace") {
        const double start = to_number(arguments.required("start"), name).to_double();
        const double stop = to_number(arguments.required("stop"), name).to_double();
        return AnyExpr::linspace(device_, dtype, start, stop,
                                 to_integer(arguments.required("num"), "linspace: the count"));
    }
    const bool one_shape = name == "full" || name.starts_with("random_");
    const Shape shape = to_shape(one_shape ? arguments.required("shape") : arguments.rest_as_list(), name);
    if (name == "iota") return AnyExpr::iota(device_, dtype, shape);
    if (name.starts_with("random")) {
        const Value* given = arguments.optional("seed");
        // The seeds that are not given lie far from those that people type.
        std::uint64_t seed = given == nullptr ? 0x9E3779B97F4A7C15 + seed_++ : 0;
        if (given != nullptr) {
            const std::optional<Number> exact = convert_exactly(to_number(*given, name), ScalarType::uint64);
            if (!exact) fail("{}: a seed is a whole number from 0 up", name);
            std::memcpy(&seed, exact->data(), sizeof seed);
        }
        return (name == "random_normal" ? AnyExpr::random_normal : AnyExpr::random_uniform)(device_, dtype,
                                                                                            shape, seed);
    }
    const Number value =
        name == "full" ? to_number(arguments.required("fill_value"), name) : Number(name == "ones" ? 1 : 0);
    const DType item =
        name == "full" && given_type == nullptr && !value.dtype().is_float() ? value.dtype() : dtype;
    return AnyExpr::full(device_, item, shape, cast_node(number_node(value), item, name)->value.data());
}

AnyExpr Functions::reduction(std::string_view name, TextArguments& arguments) const {
    AnyExpr values = to_rows(arguments.required("a"));
    const AnyExpr second = name == "dot" ? to_rows(arguments.required("b")) : AnyExpr();
    // NumPy's norm has its order second, so here too the axis must be named.
    const Value* given_axis = name == "norm" ? arguments.keyword("axis") : arguments.optional("axis");
    ReduceOptions options{std::nullopt, real_};
    if (given_axis != nullptr) {
        const auto* array = std::get_if<AnyExpr>(given_axis);
        const bool is_number = array != nullptr ? node_of(*array, name)->is_single_constant()
                                                : std::holds_alternative<Number>(*given_axis);
        if ((name == "min" || name == "max") && (values.shape().rank() == 0 || !is_number)) {
            fail("{0} takes an array and an axis; {0}imum(a, b) compares two values", name);
        }
        options.axis = to_axis(*given_axis, name);
    }
    if (name == "dot") {
        const int rank = std::max(values.shape().rank(), second.shape().rank());
        // Past rank 2, NumPy's dot is not its @.
        if (!options.axis && rank == 2) return product(values, second, Precision::full);
        values = dot_terms(values, second, options.axis.has_value(), real_);
    }
    const auto* known =
        std::find(reduction_names.begin(), reduction_names.end(), name == "dot" ? "sum" : name);
    const auto how = static_cast<Reduction>(known - reduction_names.begin());
    const Value* keep = arguments.keyword("keepdims");
    const bool keeps = keep != nullptr && to_integer(*keep, "keepdims") != 0;

    const int rank = values.shape().rank();
    const int axis = options.axis ? options.axis->begin()->index : 0;
    if (axis != 0 && axis > -rank && axis < rank) {
        return executor_.by_rows(values, [=](const AnyExpr& rows) {
            const AnyView result = reduce(rows, how, options);
            return keeps ? with_kept_axes(result, rows.shape(), options.axis) : result;
        });
    }
    const AnyView result = executor_.reduce(values, how, options);
    return keeps ? with_kept_axes(result, values.shape(), options.axis) : result;
}

AnyExpr Functions::reshape(TextArguments& arguments) const {
    AnyView view = view_of(to_array(arguments.required("a")), "reshape");
    List extents = std::get<List>(arguments.rest_as_list());
    const auto open = std::find_if(extents.items.begin(), extents.items.end(),
                                   [](const Number& item) { return item.to_double() == -1; });
    if (open != extents.items.end()) {
        *open = 1;
        const std::uint64_t rest = to_shape(extents, "reshape").size();
        if (rest == 0 || view.size() % rest != 0)
            fail("reshape: no extent for -1 makes {} items from multiples of {}", view.size(), rest);
        *open = view.size() / rest;
    }
    if (!view.is_contiguous()) view = view.clone();
    return view.reshape(to_shape(extents, "reshape"));
}

Value Functions::elementwise(std::string_view name, std::span<const Value> values) const {
    const bool plain = std::all_of(values.begin(), values.end(),
                                   [](const Value& value) { return std::holds_alternative<Number>(value); });
    std::vector<AnyExpr> operands;
    if (!plain) {
        for (const Value& value : values)
            operands.push_back(std::holds_alternative<Number>(value) ? to_operand(value) : to_rows(value));
        return AnyExpr::call(name, operands, real_);
    }

    // Arithmetic on plain numbers runs on the device too, to have the same rules, and gives a plain number.
    // That stays wide, to be rounded once, when it meets an array. In arithmetic a bool counts as an integer,
    // as in Python.
    const KernelLog unlisted(nullptr);
    const ScalarType wide = real_on(device_);
    for (const Value& value : values) {
        const bool counts =
            std::get<Number>(value).dtype() == ScalarType::boolean && is_among(arithmetic_names, name);
        operands.push_back(
            detail::to_array(counts ? Number(to_integer(value, "a bool")) : value, device_, wide));
    }
    // An exponent stays plain, so that a negative one gives a float.
    if (name == "power" && values.size() == 2) operands[1] = std::get<Number>(values[1]);
    const AnyExpr result = AnyExpr::call(name, operands, wide);
    std::uint64_t bytes = 0;
    AnyArray(result).view().item(&bytes);
    return Number(result.dtype(), &bytes);
}

AnyExpr Functions::product(const AnyExpr& left, const AnyExpr& right, Precision precision) const {
    const Shape& a = left.shape();
    const Shape& b = right.shape();
    if (a.rank() < 1 || a.rank() > 3 || b.rank() < 1 || b.rank() > 3 ||
        a[a.rank() - 1] != b[std::max(b.rank() - 2, 0)]) {
        fail(
            "cannot multiply shape {} by shape {}: @ takes vectors, matrices and batches of matrices whose "
            "inner extents agree",
            a, b);
    }
    return executor_.product(left, right, [precision, real = real_](const AnyExpr& x, const AnyExpr& y) {
        return whole_product(x, y, precision, real);
    });
}

}  // namespace clave::detail
