#include "split/partials.hpp"

#include "core/fail.hpp"
#include "graph/build.hpp"
#include "ops/reduce/names.hpp"

#include <cmath>

namespace clave::detail {
namespace {

AnyExpr call(std::string_view name, std::initializer_list<AnyExpr> operands) {
    return AnyExpr::call(name, std::span(operands));
}

AnyView run_now(const AnyExpr& value) { return AnyArray(value); }

AnyExpr joined(Reduction how, const AnyExpr& a, const AnyExpr& b) {
    using enum Reduction;
    switch (how) {
        case prod: return call("multiply", {a, b});
        case min:
        case argmin:
        case all: return call("minimum", {a, b});
        case max:
        case argmax:
        case any: return call("maximum", {a, b});
        // `hypot` lets an infinity hide a NaN.
        case norm: return call("where", {call("isnan", {call("add", {a, b})}), NAN, call("hypot", {a, b})});
        default: return call("add", {a, b});
    }
}

}  // namespace

Partials::Partials(AnyFunction combine, const ReduceOptions& options, const Shape& shape, DType dtype)
    : combine_(std::move(combine)),
      options_(options),
      shape_(options.axis ? Shape(std::span(shape.begin() + 1, shape.end())) : Shape()),
      count_(options.axis ? shape[0] : shape.size()),
      cell_(dtype),
      result_(dtype) {
    if (options.axis) options_.axis = Axis{0};
}

Partials::Partials(Reduction how, const ReduceOptions& options, const Shape& shape, DType dtype,
                   const Device& device)
    : Partials({}, options, shape, dtype) {
    if (!dtype.is_number())
        fail("{}: items of {} are not numbers", reduction_names.at(static_cast<std::size_t>(how)), dtype);
    how_ = how;
    combine_.reset();
    result_ = reduced_type(how, dtype, real_on(device, options.real));
    cell_ = finds_position() ? dtype : result_;
    // As in a mean of one piece: narrow integers are summed exactly, and wide ones in the widest float.
    if (how == Reduction::mean && !dtype.is_float() && (dtype.size() < 8 || device.info().has_double))
        cell_ = dtype.size() < 8 ? ScalarType::int64 : ScalarType::float64;
}

Partials::Cells Partials::of(const AnyExpr& piece, std::uint64_t first) const {
    if (combine_) return {reduce(piece, *combine_, options_)};
    if (how_ == Reduction::mean) return {reduce(piece.cast(cell_), Reduction::sum, options_)};
    if (!finds_position()) return {reduce(piece, how_, options_)};
    return {reduce(piece, how_ == Reduction::argmin ? Reduction::min : Reduction::max, options_),
            run_now(call("add", {reduce(piece, how_, options_), first}))};
}

Partials::Cells Partials::blank(const Device& device) const {
    Cells cells{AnyArray::uninitialized(device, cell_, shape_)};
    if (finds_position()) cells.emplace_back(AnyArray::uninitialized(device, ScalarType::int64, shape_));
    return cells;
}

Partials::Cells Partials::join(const Cells& earlier, const Cells& later) const {
    const AnyExpr a = earlier[0];
    const AnyExpr b = later[0];
    Cells cells{run_now(combine_ ? (*combine_)({a, b}) : joined(how_, a, b))};
    if (!finds_position()) return cells;
    // The earlier one wins a tie, and the first NaN beats all.
    const AnyExpr holds = call(how_ == Reduction::argmin ? "less_equal" : "greater_equal", {a, b});
    const AnyExpr stays = call("logical_or", {holds, call("not_equal", {a, a})});
    cells.push_back(run_now(call("where", {stays, earlier[1], later[1]})));
    return cells;
}

AnyView Partials::finish(const Cells& cells) const {
    if (combine_ || how_ != Reduction::mean) return cells.back();
    const AnyExpr total = cells[0];
    if (cell_.is_float() || result_ == ScalarType::float64)
        return run_now(call("divide", {total, count_}).cast(result_));
    // A float would round the exact sum, so only what division leaves of it becomes one.
    const AnyExpr size = call("abs", {total});
    const AnyExpr fraction = call("divide", {call("remainder", {size, count_}).cast(result_), count_});
    const AnyExpr mean = call("add", {call("floor_divide", {size, count_}).cast(result_), fraction});
    return run_now(call("multiply", {mean, call("sign", {total}).cast(result_)}));
}

}  // namespace clave::detail
