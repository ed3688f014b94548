// The entries of the rows of <clave/functions.def>, and of casts.

#include "evaluate/evaluate.hpp"
#include "registry/entry.hpp"

#include <algorithm>
#include <deque>

namespace clave::detail {
namespace {

std::string_view signature_of(const MapFunction& function) {
    if (function.name == "where") return "mask, if_true, if_false, *, out=None";
    if (function.name == "clip") return "x, low, high, *, out=None";
    if (function.name == "atan2") return "y, x, *, out=None";
    constexpr std::array signatures{"x, *, out=None", "a, b, *, out=None", "a, b, c, *, out=None"};
    return signatures.at(function.arity - 1);
}

AnyExpr mapped(const MapFunction& function, const Arguments& given) {
    std::array<AnyExpr, 3> store;
    const std::span operands(store.data(), static_cast<std::size_t>(function.arity));
    for (std::size_t i = 0; i < operands.size(); ++i) operands[i] = given.operand_of(given.at(i));
    const auto is_plain = [](const AnyExpr& operand) { return node_of(operand, "call")->is_plain_number; };
    if (std::ranges::all_of(operands, is_plain)) {
        // An exponent stays plain, so that a negative one gives a float.
        const std::size_t count = function.name == "power" ? 1 : operands.size();
        for (std::size_t i = 0; i < count; ++i) operands[i] = given.array_of(given.at(i));
    }
    return apply(function, operands, given.options().promotion);
}

/// Unlike that of other operations, this result broadcasts to its output, and may be narrowed.
Value mapped_into_output(const MapFunction& function, Arguments& given) {
    Value result = mapped(function, given);
    const AnyView* target = given.target();
    if (target == nullptr) return result;
    given.release();
    AnyExpr items =
        to_stored(std::exchange(result, *target), target->device(), target->dtype(), function.name);
    target->assign(std::move(items));
    return result;
}

const std::deque<Entry> elementwise_entries = [] {
    std::deque<Entry> entries;
    for (const MapFunction& function : map_functions()) {
        if (function.name.starts_with('_')) continue;
        entries.emplace_back(Definition{function.name, signature_of(function),
                                        fmt::format("`{}`, item by item, with broadcasting.", function.name),
                                        Operation::Kind::elementwise},
                             [&function](Arguments& given) { return mapped_into_output(function, given); });
    }
    return entries;
}();

AnyExpr converted(const Arguments& given) {
    // Plain numbers stay wide, to be rounded only once.
    const Device device = given.device();
    return to_array(given["x"], device, real_on(device)).cast(given.dtype("dtype"));
}

const Entry cast_entries[] = {
    {{"cast", "x|a, dtype",
      "The items as another type. A float goes to an integer toward zero and saturates; NaN gives 0."},
     converted},
    {{"astype", "x|a, dtype", "The same as `cast`."}, converted},
};

}  // namespace
}  // namespace clave::detail
