#pragma once

// The pieces of OpenCL C that every generated kernel is made of.

#include "codegen/body.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace clave::detail {

using Lines = std::vector<std::string>;

/// A macro over several lines.
std::string define(std::string_view name, const Lines& lines);

/// A kernel knows a vector or a struct only by its size.
std::string type_name(DType dtype, int lanes);

/// An operation on operands of a type, given as code.
std::string operation_code(const MapFunction& operation, DType dtype, int lanes, const Lines& operands);

/// What a kernel calls that is not in its body.
struct Extras {
    std::vector<std::pair<const MapFunction*, DType>> operations{};
    const UserFunction* function = nullptr;
};

/// The types, helpers and users' functions that a body needs, and the macro WIDTH.
std::string declarations(const Body& body, const Extras& extras = {});

/// The count; each extent but the first; for each stream its buffer if it has one, its offset and the strides
/// that it takes; and each constant.
std::string parameters(const Body& body);

/// Statements that split a row-major `index` over the axes from `first` up to `end`, and add what that moves
/// each stream by to `from0` ... to give `to0` ...
Lines locate_streams(const Body& body, int first, int end, std::string_view from, std::string_view to);

/// Statements that compute each step as `v0` ..., for `lanes` items from `j` past the places `at0` ...
Lines compute_steps(const Body& body, int lanes);

/// The term that moves a stream by `items` along an axis.
std::string advance(const Body& body, std::size_t stream, int axis, std::string_view items);

}  // namespace clave::detail
