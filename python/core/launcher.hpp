#pragma once

#include "binding.hpp"

#include <clave/kernel.hpp>

namespace clave::python {

/// A kernel that takes Python's arguments. The usual ones pass without running any Python code; the module
/// `clave._arguments` converts the others, and words the refusals.
class Launcher {
public:
    Launcher(Kernel kernel, Device device);

    const Kernel& kernel() const { return kernel_; }
    const Device& device() const { return device_; }

    /// `given` starts with the range.
    void launch(const nb::args& given, const nb::kwargs& named) const;
    double time(const nb::args& given, const nb::kwargs& named) const;

private:
    Range range(const nb::args& given) const;
    std::vector<Arg> arguments(const nb::args& given, const nb::kwargs& named) const;
    void append(std::vector<Arg>& args, nb::handle given) const;

    Kernel kernel_;
    Device device_;
    nb::module_ helpers_ = nb::module_::import_("clave._arguments");
    nb::object array_type_ = helpers_.attr("OnDevice");
    nb::object value_name_ = nb::steal(PyUnicode_InternFromString("_value"));
    std::vector<nb::str> names_;
};

}  // namespace clave::python
