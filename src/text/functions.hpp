#pragma once

#include <clave/matmul.hpp>

#include "text/executor.hpp"
#include "text/value.hpp"

#include <map>
#include <span>
#include <string>
#include <string_view>

namespace clave::detail {

class TextArguments;

/// What the functions of expression text do.
class Functions {
public:
    Functions(Executor& executor, Device device, ScalarType real, std::uint64_t seed)
        : executor_(executor), device_(std::move(device)), real_(real), seed_(seed) {}

    /// Refuses a name that `call` would not know, and suggests the nearest.
    static void require_known(std::string_view name);
    /// The last of the values go by the keywords.
    Value call(std::string_view name, std::span<const Value> values,
               std::span<const std::string_view> keywords);
    Executor& executor() const { return executor_; }
    ScalarType real() const { return real_; }

    /// The value on the device, where it may be split by rows, and so is only for the executor.
    AnyExpr to_rows(const Value& value) const { return detail::to_array(value, device_, real_); }
    /// The same, for any operation.
    AnyExpr to_array(const Value& value) const { return executor_.whole(to_rows(value)); }
    /// The same, but a number stays plain, to take the type of the array that it meets.
    AnyExpr to_operand(const Value& value) const {
        const auto* number = std::get_if<Number>(&value);
        return number != nullptr ? AnyExpr(*number) : to_array(value);
    }

private:
    Value dispatch(std::string_view name, TextArguments& arguments);
    AnyExpr source(std::string_view name, TextArguments& arguments);
    AnyExpr reduction(std::string_view name, TextArguments& arguments) const;
    AnyExpr reshape(TextArguments& arguments) const;
    Value elementwise(std::string_view name, std::span<const Value> values) const;
    AnyExpr product(const AnyExpr& left, const AnyExpr& right, Precision precision) const;

    Executor& executor_;
    Device device_;
    ScalarType real_;
    std::uint64_t seed_;
};

/// `float32`, `f32` and the rest.
std::map<std::string, DType, std::less<>> type_names();

}  // namespace clave::detail
