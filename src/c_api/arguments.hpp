#pragma once

#include <clave/arg.hpp>
#include <clave/call.hpp>

#include "c_api/handles.hpp"

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace clave::c_api {

/// One of an array, something that only a kernel takes, or else a value.
struct Argument {
    std::string name{};  ///< empty if it goes by position
    std::shared_ptr<HeldArray> array{};
    std::optional<Arg> for_kernel{};
    Value value{};
};

/// Empties a list, or `CLAVE_NONE`, and gives what it held. Those by position come first.
std::vector<Argument> take_arguments(clave_args args);

}  // namespace clave::c_api
