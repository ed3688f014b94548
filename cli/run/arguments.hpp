#pragma once

// What `clave run` and `clave tune` read from their words.

#include "commands.hpp"
#include "run/argument.hpp"

#include <map>
#include <span>
#include <string>
#include <vector>

namespace clave::cli {

Range range_of(const RunRequest& request);

/// Takes the kernel's name from the front of the words; empty if it is not there.
std::string take_kernel_name(std::span<const std::string>& words);

/// A NAME=VALUE for each of a kernel's parameters.
class Arguments {
public:
    /// Shares the arrays that `earlier` read from the same text for the same type.
    Arguments(Device device, Kernel kernel, std::span<const std::string> words,
              const Arguments* earlier = nullptr);

    const Argument& operator[](std::size_t index) const { return arguments_[index]; }
    const std::vector<Arg>& args() const { return args_; }
    /// The array or image that an option names.
    const Argument& result(const char* option, const std::string& name) const;
    /// The VALUE of an --expect, in which each parameter's name stands for what it holds now.
    AnyArray expected(const std::string& name, const std::string& text) const;

private:
    std::size_t index_of(const std::string& name) const;

    Device device_;
    Kernel kernel_;
    std::map<std::size_t, std::string> texts_;
    std::vector<Argument> arguments_;
    std::vector<Arg> args_;
};

}  // namespace clave::cli
