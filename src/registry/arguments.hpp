#pragma once

#include <clave/scan.hpp>

#include "core/fail.hpp"
#include "registry/values.hpp"

#include <array>

namespace clave::detail {

class Entry;

/// A call's arguments, matched to an operation's parameters. Each is read by its parameter's name, and is
/// refused if it is not of the kind asked for.
class Arguments {
public:
    static constexpr std::size_t most = 10;

    Arguments(const Entry& entry, std::span<Value> values, std::span<const std::string_view> keywords,
              const CallOptions& options);

    /// The operation's.
    std::string_view name() const;
    const CallOptions& options() const { return options_; }
    /// That of the first array among the arguments, or else of the options.
    Device device() const;
    /// The float that integers become on that device.
    ScalarType real() const;

    /// As it was given, or its default.
    const Value& operator[](std::string_view parameter) const { return at(place_of(parameter)); }
    const Value& at(std::size_t place) const { return *bound_.at(place); }
    /// Whether it is other than None.
    bool has(std::string_view parameter) const { return !(*this)[parameter].is<Value::None>(); }
    /// Whether the caller named it or filled its position, and whether with None, which stands for the
    /// default.
    bool was_given(std::string_view parameter) const { return (given_ >> place_of(parameter) & 1U) != 0; }
    bool was_none(std::string_view parameter) const {
        return was_given(parameter) && &(*this)[parameter] == &fallback_of(parameter);
    }
    /// What the variadic parameter took.
    std::span<const Value> rest() const { return rest_; }

    /// On the device; a number becomes rank 0.
    AnyExpr array(std::string_view parameter) const { return array_of((*this)[parameter]); }
    /// The same, but a number stays plain, to take the type of the array that it meets.
    AnyExpr operand(std::string_view parameter) const { return operand_of((*this)[parameter]); }
    /// As `array`, but an empty list has integers.
    AnyExpr indices(std::string_view parameter) const { return indices_of((*this)[parameter]); }
    /// As `to_stored`.
    AnyExpr stored_as(std::string_view parameter, DType dtype) const;
    Number number(std::string_view parameter) const;
    std::int64_t integer(std::string_view parameter) const;
    bool flag(std::string_view parameter) const { return integer(parameter) != 0; }
    /// A type or its name.
    DType dtype(std::string_view parameter) const;
    /// One extent or a list of them, or what a variadic parameter took.
    Shape shape(std::string_view parameter) const;
    Axis axis(std::string_view parameter) const;
    std::optional<Axis> optional_axis(std::string_view parameter) const {
        return has(parameter) ? std::optional(axis(parameter)) : std::nullopt;
    }
    /// One or a list of them; nothing for None.
    std::optional<Axes> axes(std::string_view parameter) const;
    /// Which of these words it is.
    std::size_t choice(std::string_view parameter, std::initializer_list<std::string_view> words) const;
    /// A function, a `Reduction` or its name, or None for the default.
    Combiner combiner(std::string_view parameter) const;

    /// These three do the same for any value.
    AnyExpr array_of(const Value& value) const;
    AnyExpr operand_of(const Value& value) const;
    AnyExpr indices_of(const Value& value) const;

    /// Where a result goes: the view that was given as its output, or that is updated in place. Else null.
    const AnyView* target(std::size_t result = 0) const { return targets_.at(result); }
    /// The view of the one parameter that is updated, or a copy of it where the options forbid that.
    AnyView updated(std::string_view parameter) const {
        return target() != nullptr ? *target() : AnyView(AnyArray(array(parameter)));
    }
    /// Lets go of the expressions, so that a write need not keep their values.
    void release();

    /// Says that an argument is not `wanted`, such as "a whole number".
    [[noreturn]] void refuse(std::string_view parameter, std::string_view wanted) const;

private:
    std::size_t place_of(std::string_view parameter) const;
    const Value& fallback_of(std::string_view parameter) const;
    void require_no_bool(std::string_view parameter) const;
    void bind_positions(std::span<const Value> values);
    void bind_keyword(std::string_view keyword, const Value& value);

    const Entry& entry_;
    const CallOptions& options_;
    std::span<Value> values_;
    std::span<const Value> rest_;
    std::array<const Value*, most> bound_{};
    unsigned given_ = 0;  ///< a bit for each parameter
    std::array<const AnyView*, most> targets_{};
};

/// `float32`, `f32` and the rest.
std::span<const std::pair<std::string, DType>> named_types();

}  // namespace clave::detail
