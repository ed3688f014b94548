#include "types/variables.hpp"

#include "core/access.hpp"

#include <atomic>
#include <cstring>

namespace clave::detail {

NumberBits bits_of(const Number& number) {
    NumberBits bits{};
    const Number constant = traced_value(number);
    std::memcpy(bits.data(), constant.data(), sizeof bits);
    return bits;
}

NumberBits identity_bits(const Number& number) {
    return number.is_variable() ? NumberBits{Access::variable(number)} : bits_of(number);
}

Number traced_value(Number number) {
    Access::variable(number) = 0;
    return number;
}

Number Variables::add(const Entry& entry) {
    static std::atomic<std::uint32_t> last_id = 0;
    Number number = entry.traced;
    do {
        Access::variable(number) = ++last_id;
    } while (!number.is_variable());
    places_[Access::variable(number)] = static_cast<int>(entries_.size());
    entries_.emplace_back(entry).traced = traced_value(number);
    return number;
}

int Variables::place_of(const Number& number) const {
    const auto found = places_.find(Access::variable(number));
    return found != places_.end() ? found->second : -1;
}

void Variables::pin(const Number& number) {
    if (const int place = place_of(number); place >= 0) entries_[place].is_pinned = true;
}

std::optional<Number> Variables::derive(NumberRule rule, const Number& a, const Number& b) {
    const std::array operands{traced_value(a), traced_value(b)};
    const std::array places{place_of(a), place_of(b)};
    const std::optional<Number> result = rule(operands[0], operands[1]);
    if (!result || (places[0] < 0 && places[1] < 0)) {
        pin(a);
        pin(b);
        return result;
    }
    const auto kind = [](const Number& number) {
        return std::uint64_t{Access::variable(number)} << 8 |
               static_cast<std::uint8_t>(number.dtype().scalar());
    };
    const auto [known, is_new] =
        derived_.try_emplace({reinterpret_cast<std::uintptr_t>(rule), kind(a), bits_of(a)[0], bits_of(a)[1],
                              kind(b), bits_of(b)[0], bits_of(b)[1]});
    if (is_new) known->second = add({*result, rule, operands, places});
    return known->second;
}

std::optional<std::vector<Number>> Variables::evaluate(std::span<const Number> inputs) const {
    std::vector<Number> values;
    values.reserve(entries_.size());
    auto input = inputs.begin();
    for (const Entry& entry : entries_) {
        const auto operand = [&](std::size_t i) {
            return entry.places[i] < 0 ? entry.operands[i] : values[entry.places[i]];
        };
        if (entry.rule == nullptr && input == inputs.end()) return std::nullopt;
        const std::optional<Number> value =
            entry.rule != nullptr ? entry.rule(operand(0), operand(1)) : traced_value(*input++);
        if (!value || value->dtype() != entry.traced.dtype() ||
            (entry.is_pinned && bits_of(*value) != bits_of(entry.traced)))
            return std::nullopt;
        values.push_back(*value);
    }
    return values;
}

std::optional<Number> derive(NumberRule rule, const Number& a, const Number& b) {
    return Variables::current != nullptr ? Variables::current->derive(rule, a, b)
                                         : rule(traced_value(a), traced_value(b));
}

}  // namespace clave::detail

void clave::Number::pin() const noexcept {
    if (detail::Variables::current != nullptr) detail::Variables::current->pin(*this);
}
