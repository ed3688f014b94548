#pragma once

#include <clave/arg.hpp>

#include "kernel/user_kernel.hpp"

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace clave::detail {

/// One argument beside its parameter. Each check throws an error that names the kernel, the parameter and
/// both types.
class ArgumentCheck {
public:
    ArgumentCheck(UserKernel& kernel, std::size_t index, const ArgData& arg)
        : kernel_(kernel), index_(index), parameter_(kernel.signature.parameters[index]), arg_(arg) {}

    /// The number in the parameter's type.
    Number number() const;
    /// Checks a vector or a struct passed by value.
    void value() const;
    /// Checks an array or `nullptr` for a `global` or `constant` pointer.
    void array() const;
    /// `args` are all of the launch's, among which are the image's samplers.
    cl_mem image(std::span<const Arg> args) const;
    cl_sampler sampler() const;
    /// The bytes of local memory asked for, given how many are `taken` already.
    std::uint64_t local_bytes(std::uint64_t taken) const;

    [[noreturn]] void refuse(std::string_view advice) const;

private:
    void same_device(const Device& device) const;
    void require_own_name(std::string_view name) const;
    void array_type() const;
    void fields(DType given) const;

    UserKernel& kernel_;
    std::size_t index_;
    const Parameter& parameter_;
    const ArgData& arg_;
};

[[noreturn]] void refuse_count(const UserKernel& kernel, std::size_t given);

}  // namespace clave::detail
