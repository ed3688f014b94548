#include "registry/arguments.hpp"

#include "core/message.hpp"
#include "graph/build.hpp"
#include "registry/entry.hpp"
#include "types/types.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace clave::detail {

namespace {

Device first_device(std::span<const Value> values) {
    for (const Value& value : values) {
        Device device;
        if (const auto* view = value.get_if<AnyView>()) device = view->device();
        if (const auto* expr = value.get_if<AnyExpr>()) device = expr->device();
        if (const auto* matrix = value.get_if<AnySparseMatrix>()) device = matrix->device();
        if (const auto* list = value.get_if<Values>()) device = first_device(list->items);
        if (device) return device;
    }
    return {};
}

}  // namespace

std::span<const std::pair<std::string, DType>> named_types() {
    using enum ScalarType;
    static const auto& names = *[] {
        auto* list = new std::vector<std::pair<std::string, DType>>{
            {"f32", float32}, {"f64", float64}, {"float", float64}, {"int", int64}, {"complex", complex128}};
        for (const ScalarType scalar : number_types()) list->emplace_back(DType(scalar).name(), scalar);
        return list;
    }();
    return names;
}

Arguments::Arguments(const Entry& entry, std::span<Value> values, std::span<const std::string_view> keywords,
                     const CallOptions& options)
    : entry_(entry), options_(options), values_(values) {
    for (const DType real : {options.promotion.real, options.source_type}) {
        if (!real.is_float()) fail("{}: the options name {}, which is no float", name(), real);
        require_real_option(name(), real);
    }
    if (keywords.size() > values.size())
        fail("{}: it got {} keywords for {} arguments", name(), keywords.size(), values.size());
    const std::size_t positions = values.size() - keywords.size();
    bind_positions(values.first(positions));
    for (std::size_t i = 0; i < keywords.size(); ++i) bind_keyword(keywords[i], values[positions + i]);

    std::size_t result = 0;
    for (std::size_t i = 0; i < entry.parameters.size(); ++i) {
        const Operation::Parameter& parameter = entry.parameters[i];
        if (bound_[i] != nullptr) given_ |= 1U << i;
        const bool is_absent = bound_[i] == nullptr || bound_[i]->is<Value::None>();
        if (is_absent && parameter.fallback.empty() && !parameter.is_variadic)
            fail("{}: the argument '{}' is missing", name(), parameter.name);
        if (is_absent) bound_[i] = &entry.fallback(i);
        if (!parameter.is_output && !(parameter.is_updated && options.in_place)) continue;
        targets_[result++] = bound_[i]->get_if<AnyView>();
        if (!is_absent && !bound_[i]->is<AnyView>())
            fail("{}: '{}' is written, so it must be a stored array or a view of one", name(),
                 parameter.name);
    }
}

void Arguments::bind_positions(std::span<const Value> values) {
    const std::vector<Operation::Parameter>& parameters = entry_.parameters;
    std::size_t place = 0;
    for (; place < values.size(); ++place) {
        if (place == parameters.size() || parameters[place].is_keyword_only) {
            fail("{} takes {} argument{} by position, not {}", name(), place, place == 1 ? "" : "s",
                 values.size());
        }
        bound_[place] = &values[place];
        if (parameters[place].is_variadic) break;
    }
    rest_ = values.subspan(place);
    const bool has_type = !parameters.empty() && parameters.back().name == "dtype";
    if (has_type && rest_.size() > 1 && !rest_.back().is<Number>() && !has_items(rest_.back())) {
        bind_keyword("dtype", rest_.back());
        rest_ = rest_.first(rest_.size() - 1);
    }
}

void Arguments::bind_keyword(std::string_view keyword, const Value& value) {
    const auto found = std::ranges::find_if(entry_.parameters, [keyword](const Operation::Parameter& each) {
        return each.name == keyword || (each.alias == keyword && !keyword.empty());
    });
    if (found == entry_.parameters.end()) {
        std::string known;
        for (const Operation::Parameter& each : entry_.parameters) known += fmt::format(" {}", each.name);
        fail("{}: it takes no '{}' here, only:{}", name(), excerpt(keyword), known);
    }
    if (std::exchange(bound_.at(found - entry_.parameters.begin()), &value) != nullptr)
        fail("{}: '{}' is given twice", name(), keyword);
    if (found->is_variadic) rest_ = {&value, 1};
}

std::size_t Arguments::place_of(std::string_view parameter) const {
    const auto found = std::ranges::find(entry_.parameters, parameter, &Operation::Parameter::name);
    if (found == entry_.parameters.end()) fail<Error>("{} has no parameter '{}'", name(), parameter);
    return found - entry_.parameters.begin();
}

const Value& Arguments::fallback_of(std::string_view parameter) const {
    return entry_.fallback(place_of(parameter));
}

std::string_view Arguments::name() const { return entry_.name; }

Device Arguments::device() const {
    if (Device device = first_device(values_)) return device;
    return options_.device ? options_.device : Device::best();
}

ScalarType Arguments::real() const { return real_on(device(), options_.promotion.real); }

AnyExpr Arguments::array_of(const Value& value) const {
    const auto* expr = value.get_if<AnyExpr>();
    const bool is_there = expr != nullptr ? static_cast<bool>(expr->device()) : value.is<AnyView>();
    return is_there ? value.expr() : to_array(value, device(), real());
}

AnyExpr Arguments::operand_of(const Value& value) const {
    if (const auto* number = value.get_if<Number>()) return *number;
    return value.is<List>() ? array_of(value) : value.expr();
}

AnyExpr Arguments::indices_of(const Value& value) const {
    const auto* list = value.get_if<List>();
    return list != nullptr && list->items.empty() ? array_of(value).cast(ScalarType::int64) : array_of(value);
}

AnyExpr Arguments::stored_as(std::string_view parameter, DType dtype) const {
    return to_stored((*this)[parameter], device(), dtype, name());
}

Number Arguments::number(std::string_view parameter) const {
    const std::optional<Number> number = number_in((*this)[parameter]);
    if (!number) refuse(parameter, "a single number");
    return *number;
}

std::int64_t Arguments::integer(std::string_view parameter) const {
    const std::optional<std::int64_t> integer = integer_in((*this)[parameter]);
    if (!integer) refuse(parameter, "a whole number");
    return *integer;
}

DType Arguments::dtype(std::string_view parameter) const {
    const Value& value = (*this)[parameter];
    if (const auto* dtype = value.get_if<DType>()) return *dtype;
    for (const auto& [word, dtype] : named_types()) {
        if (value.is<std::string>() && *value.get_if<std::string>() == word) return dtype;
    }
    refuse(parameter, "a type, such as float32 or int64");
}

Shape Arguments::shape(std::string_view parameter) const {
    const std::size_t place = place_of(parameter);
    const std::span given = entry_.parameters[place].is_variadic ? rest_ : std::span(&at(place), 1);
    std::vector<std::uint64_t> extents;
    for (const std::int64_t extent : to_integers(given, fmt::format("{}: an extent", name()))) {
        if (extent < 0) fail("{} takes whole numbers from 0 up as its extents, not {}", name(), extent);
        extents.push_back(static_cast<std::uint64_t>(extent));
    }
    return Shape(extents);
}

Axis Arguments::axis(std::string_view parameter) const {
    require_no_bool(parameter);
    return *Axes(integer(parameter)).begin();
}

// It was meant for a flag that follows the axis.
void Arguments::require_no_bool(std::string_view parameter) const {
    const auto* number = (*this)[parameter].get_if<Number>();
    if (number != nullptr && number->dtype() == ScalarType::boolean)
        fail("{}: {} is a whole number, not a bool", name(), parameter);
}

std::optional<Axes> Arguments::axes(std::string_view parameter) const {
    if (!has(parameter)) return std::nullopt;
    require_no_bool(parameter);
    if (const std::optional<std::int64_t> only =
            (*this)[parameter].is<Number>() ? integer_in((*this)[parameter]) : std::nullopt)
        return Axes(*only);
    Axes axes;
    for (const std::int64_t axis : to_integers({&(*this)[parameter], 1}, fmt::format("{}: the axis", name())))
        axes.push_back(axis);
    return axes;
}

std::size_t Arguments::choice(std::string_view parameter,
                              std::initializer_list<std::string_view> words) const {
    const auto* word = (*this)[parameter].get_if<std::string>();
    const auto* found = word != nullptr ? std::ranges::find(words, *word) : words.end();
    if (found == words.end()) refuse(parameter, fmt::format("'{}'", fmt::join(words, "' or '")));
    return found - words.begin();
}

Combiner Arguments::combiner(std::string_view parameter) const {
    const Value& value = (*this)[parameter];
    if (value.is<Value::None>()) return {};
    if (const auto* function = value.get_if<AnyFunction>()) return *function;
    if (const auto* how = value.get_if<Reduction>()) return *how;
    for (int i = 0; value.is<std::string>() && i <= static_cast<int>(Reduction::count_nonzero); ++i) {
        const auto how = static_cast<Reduction>(i);
        if (*value.get_if<std::string>() == name_of(how)) return how;
    }
    refuse(parameter, "sum, prod, min, max or a Function");
}

void Arguments::release() {
    for (Value& value : values_) {
        if (value.is<AnyExpr>() || value.is<Values>()) value = {};
    }
}

void Arguments::refuse(std::string_view parameter, std::string_view wanted) const {
    if (!has(parameter)) fail("{}: the argument '{}' is missing", name(), parameter);
    fail("{}: {} is {}, not {}", name(), parameter, wanted, describe((*this)[parameter]));
}

}  // namespace clave::detail
