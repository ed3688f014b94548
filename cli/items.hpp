#pragma once

// Arrays of any element type as rows of numbers on the host.

#include <clave/any_expr.hpp>
#include <clave/structs.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace clave::cli {

/// The numbers in one item. A struct whose fields are unknown counts as its bytes.
std::vector<Field> columns_of(DType dtype);

/// A value read as items of some type: a row for each item, and a column for each number in it.
class Rows {
public:
    /// Takes numbers whose last axes are the columns, or structs, whose fields are matched by name.
    /// `label` names the value in an error.
    Rows(const AnyView& value, DType item, const std::string& label);

    /// Of the items.
    const Shape& shape() const { return shape_; }
    const std::vector<Field>& columns() const { return columns_; }
    /// In the type that the value has.
    Number at(std::uint64_t row, std::size_t column) const;
    /// `[3]`, `[1, 2].position.x`.
    std::string place(std::uint64_t row, std::size_t column) const;

private:
    AnyMapping bytes_;
    Shape shape_;
    std::vector<Field> columns_;
    std::vector<Field> sources_;  ///< where each column lies in a row of the value
    std::size_t row_bytes_ = 0;
};

struct Converted {
    AnyArray items;
    bool rounded = false;  ///< some float lost digits
};

/// The value as items of a type. Refuses a number that would not keep its value; floats may round.
Converted convert_items(const AnyView& value, DType item, const std::string& label);

/// Prints a row a line, in digits that read back exactly. A struct or a vector is a row.
void print_array(const AnyView& array);

}  // namespace clave::cli
