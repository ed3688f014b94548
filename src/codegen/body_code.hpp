#pragma once

// The pieces of OpenCL C that every generated kernel is made of.

#include "codegen/arrange.hpp"
#include "codegen/items.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace clave::detail {

using Lines = std::vector<std::string>;

inline Lines& operator+=(Lines& first, const Lines& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}
inline Lines operator+(Lines first, const Lines& second) { return std::move(first += second); }

/// A macro over several lines.
std::string define(std::string_view name, const Lines& lines);

/// An operation on operands of a type, given as code.
std::string operation_code(const MapFunction& operation, DType dtype, int lanes, const Lines& operands);

/// What a kernel calls that is not in its body.
struct Extras {
    struct Operation {
        const MapFunction* function;
        DType dtype;
        int lanes;
    };

    std::vector<Operation> operations{};
    const UserFunction* function = nullptr;
    const Body* second_body = nullptr;
    std::vector<std::vector<StepId>> trees{};  ///< the reductions that share each tree along a row
};

/// The types, helpers and users' functions that a body needs, and the macro WIDTH.
std::string declarations(const Body& body, const Extras& extras = {});

/// The count; each extent but the first; for each stream its buffer if it has one, its offset and the strides
/// that it takes; and each constant.
std::string parameters(const Body& body, bool restricts = false);

/// Statements that declare what a body that shares arguments leaves out of its parameters.
Lines aliases(const Body& body);

/// Adds a body's parameters and their names, each name with a suffix.
void list_parameters(const Body& body, std::string_view suffix, Lines& declared, Lines& names);

/// Statements that split a row-major `index` over the axes from `first` up to `end`, and add what that moves
/// each stream by to `from0` ... to give `to0` ...
Lines locate_streams(const Body& body, int first, int end, std::string_view from, std::string_view to);

/// Statements that compute each step as `v0` ..., for `lanes` items from `j` past the places `at0` ...
Lines compute_steps(const Body& body, int lanes);

/// The same for one step, which is in no inner loop. Its operands are at hand.
Lines compute_step(const Body& body, StepId id, int lanes);

/// Statements that fill the private arrays of the streams that are held.
Lines hold_inner_streams(const Body& body);

/// Statements that store each result at the same places.
Lines store_results(const Body& body, int lanes, std::string_view store_macro);

/// The name of a stream's stride along an axis, as `Body::for_strides` counts those.
std::string stride_name(std::size_t stream, int axis);

/// Where a lane's item lies in a stream's buffer.
std::string place_of_lane(const Body& body, std::size_t stream, int lane);

/// The term that moves a stream by `items` along an axis.
std::string advance(const Body& body, std::size_t stream, int axis, std::string_view items);

}  // namespace clave::detail
