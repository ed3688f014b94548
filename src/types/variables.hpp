#pragma once

// Numbers that change between the replays of a compiled function. Such a `Number` carries an id. Converting
// it gives another variable. Any other look at its value pins it, so that code which knows nothing of
// variables stays right: a tape then fits only that value.

#include <clave/number.hpp>

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

namespace clave::detail {

/// How each variable of one trace follows from its inputs.
class Variables {
public:
    /// Those of the trace on this thread. A variable of any other is a constant.
    static inline thread_local Variables* current = nullptr;

    /// A variable that is the next input.
    Number add_input(const Number& value) { return add({value}); }
    /// What a rule makes of two numbers: a variable, if one of them is and there is a result.
    std::optional<Number> derive(NumberRule rule, const Number& a, const Number& b);
    void pin(const Number& number);
    /// Its place among the values, or -1 for a constant.
    int place_of(const Number& number) const;

    /// Every variable's value, unless the inputs give one another type, or a pinned one another value.
    std::optional<std::vector<Number>> evaluate(std::span<const Number> inputs) const;

private:
    struct Entry {
        Number traced;
        NumberRule rule = nullptr;  ///< null for an input
        std::array<Number, 2> operands{};
        std::array<int, 2> places{};
        bool is_pinned = false;
    };

    Number add(const Entry& entry);

    std::vector<Entry> entries_;
    std::map<std::uint32_t, int> places_;
    std::map<std::array<std::uint64_t, 7>, Number> derived_;  ///< so that a loop adds few
};

/// Its value now, as a constant. That pins nothing.
Number traced_value(Number number);

using NumberBits = std::array<std::uint64_t, 2>;

/// Those of its value now, padded with zeros.
NumberBits bits_of(const Number& number);
/// The same for a constant, but a variable's id, since a look at its value would tie its trace to that.
NumberBits identity_bits(const Number& number);

}  // namespace clave::detail
