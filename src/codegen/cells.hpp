#pragma once

#include "codegen/body_code.hpp"

#include <functional>

namespace clave::detail {

/// The code for the cells of one or more reductions that climb one tree. A cell has the parts of each in
/// turn. Each name starts with `name()`: the types `_item` and `_vector`, and the functions that the members
/// list.
class Cells {
public:
    Cells(std::span<const Reducer* const> reducers, std::vector<DType> parts, int lanes, std::string name);
    /// For reduce steps of a body. Cells with the same code have the same name.
    static Cells of(const Body& body, std::span<const StepId> reductions);

    const std::string& name() const { return name_; }
    bool keeps_order() const;
    void add_functions_to(Extras& extras) const;

    /// `_combine_items` and `_combine_vectors`; `_pair_up`, one level of the tree over the lanes of two
    /// vectors; and
    /// `_combine_lanes`.
    std::string definitions() const;
    /// `_no_item` and `_no_vector`, the identities; and `_drop_lanes`, which moves a vector's lanes down.
    std::string padding() const;
    /// A line for each part. In `text`, {0} is its name, {1} its vector's type and {2} its item's.
    Lines for_parts(std::string_view text) const;
    /// The same, from each part's name and type.
    Lines for_parts(const std::function<std::string(const std::string&, DType)>& line) const;
    /// One reduction's result from a finished cell. A mean needs the variable `divisor`.
    std::string result(std::size_t reduction, std::string_view cell, int lanes) const;

private:
    std::size_t first_part(std::size_t reduction) const;
    Lines combination(std::size_t reduction, int lanes) const;
    std::string definition(std::string_view kind, int lanes) const;
    std::string identity(std::size_t reduction, std::size_t part) const;

    std::vector<const Reducer*> reducers_;
    std::vector<DType> parts_;
    int lanes_;
    std::string name_;
};

}  // namespace clave::detail
