#pragma once

#include <clave/kernel.hpp>

#include <optional>
#include <string>

namespace clave::cli {

/// One NAME=VALUE of `clave run`, in its parameter's type.
class Argument {
public:
    Argument(const Device& device, const Kernel& kernel, std::size_t index, const std::string& text);

    const Arg& arg() const { return arg_; }
    /// The value of a parameter that is one number.
    const std::optional<Number>& number() const { return number_; }
    /// Whether it is an array or an image.
    bool has_items() const { return image_ || items_.device(); }
    /// The type of `contents`.
    DType dtype() const { return image_ ? image_.dtype() : shown_.dtype(); }
    /// A copy of what it holds now: numbers in the shape that was given, or else structs.
    AnyArray contents() const;
    /// Puts back what `contents` gave.
    void restore(const AnyView& contents) const;

private:
    /// Halves as their bits, and complex numbers as their parts, where the parameter takes them so.
    AnyView as_declared(const AnyView& value, DType dtype, bool from_file) const;
    void read_by_value(const AnyView& given, DType dtype);
    void read_pointer(const AnyView& given, const Kernel& kernel, std::size_t index, const std::string& text);
    void read_image(const AnyView& value, bool from_file);
    AnyArray convert(const AnyView& value, DType dtype, bool from_file) const;
    [[noreturn]] void refuse(const std::string& advice) const;

    Parameter parameter_;
    Arg arg_;
    std::optional<Number> number_;
    AnyView items_;
    AnyView shown_;  ///< the same bytes, as they are printed and saved
    Image image_;
};

/// The forms that a parameter's VALUE may take.
std::string example_value(const Parameter& parameter);

}  // namespace clave::cli
