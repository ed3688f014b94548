#include "items.hpp"

#include <clave/error.hpp>

#include <fmt/format.h>
#include <strings.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

namespace clave::cli {
namespace {

std::string names_of(std::span<const Field> fields) {
    constexpr std::size_t most = 12;
    std::string text;
    for (const Field& field : fields.first(std::min(fields.size(), most)))
        text += (text.empty() ? "" : ", ") + field.name;
    return fields.size() > most ? text + " ..." : text;
}

std::vector<Field> field_columns(const Field& field, std::size_t offset) {
    const std::vector<Field> one = columns_of(field.dtype);
    std::vector<Field> all;
    for (std::uint64_t i = 0; i < field.shape.size(); ++i) {
        for (Field column : one) {
            column.offset += offset + field.offset + i * field.dtype.size();
            all.push_back(std::move(column));
        }
    }
    return all;
}

/// Adds where each of `wanted`'s columns lies in `given`. Fields go by name, or in order if no name is
/// shared.
void match_fields(const Field& given, const Field& wanted, std::size_t offset, const std::string& label,
                  std::vector<Field>& sources) {
    const auto own = given.dtype.fields();
    const auto theirs = wanted.dtype.fields();
    const auto find = [&own](const Field& field) {
        const auto same = std::find_if(own.begin(), own.end(),
                                       [&](const Field& other) { return other.name == field.name; });
        return same != own.end() ? same : std::find_if(own.begin(), own.end(), [&](const Field& other) {
            return strcasecmp(other.name.c_str(), field.name.c_str()) == 0;
        });
    };
    const auto shared = static_cast<std::size_t>(std::count_if(
        theirs.begin(), theirs.end(), [&](const Field& field) { return find(field) != own.end(); }));
    if (shared == 0 || given.shape.size() != wanted.shape.size()) {
        const std::vector<Field> columns = field_columns(given, offset);
        const std::size_t count = field_columns(wanted, 0).size();
        if (columns.size() != count) {
            throw UsageError(fmt::format("{}: {} has {} numbers, and the kernel's has {}", label,
                                         given.name.empty() ? "an item" : "the field '" + given.name + "'",
                                         columns.size(), count));
        }
        sources.insert(sources.end(), columns.begin(), columns.end());
        return;
    }
    if (shared != own.size() || shared != theirs.size()) {
        throw UsageError(fmt::format("{}: the fields are ({}), and the kernel's are ({})", label,
                                     names_of(own), names_of(theirs)));
    }
    for (std::uint64_t i = 0; i < given.shape.size(); ++i) {
        for (const Field& field : theirs) {
            match_fields(*find(field), field, offset + given.offset + i * given.dtype.size(), label, sources);
        }
    }
}

/// As in the library, vectors without padding and arrays may lie side by side along the last axis.
bool may_be_flat(DType item) {
    return item.scalar() == ScalarType::structure ? item.fields().size() == 1 : item.lanes() != 3;
}

Shape item_shape(const Shape& shape, DType item, const std::vector<Field>& columns,
                 const std::string& label) {
    std::uint64_t trailing = 1;
    for (int rank = shape.rank(); rank >= 0; --rank) {
        if (trailing == columns.size())
            return Shape(std::span(shape.begin(), static_cast<std::size_t>(rank)));
        if (rank > 0) trailing *= shape[rank - 1];
    }
    if (shape.size() == 0 ||
        (may_be_flat(item) && shape.rank() > 0 && shape[shape.rank() - 1] % columns.size() == 0))
        return shape.size() / columns.size();
    throw UsageError(
        fmt::format("{}: each item is {} numbers ({}), so it needs a shape such as (n, {}), not {}", label,
                    columns.size(), names_of(columns), columns.size(), shape.to_string()));
}

}  // namespace

std::vector<Field> columns_of(DType dtype) {
    std::vector<Field> columns;
    for (const Field& field : flat_fields(dtype)) {
        if (field.dtype.is_number()) columns.push_back(field);
        for (std::size_t i = 0; !field.dtype.is_number() && i < field.dtype.size(); ++i) {
            columns.push_back(
                {fmt::format("{}[byte {}]", field.name, i), ScalarType::uint8, field.offset + i});
        }
    }
    return columns;
}

Rows::Rows(const AnyView& value, DType item, const std::string& label)
    : bytes_(value.map_read()),
      shape_(value.shape()),
      columns_(columns_of(item)),
      row_bytes_(value.dtype().size()) {
    if (!value.dtype().is_number()) {
        match_fields({"", value.dtype()}, {"", item}, 0, label, sources_);
        return;
    }
    shape_ = item_shape(value.shape(), item, columns_, label);
    sources_ = field_columns({"", value.dtype(), 0, columns_.size()}, 0);
    row_bytes_ *= columns_.size();
}

Number Rows::at(std::uint64_t row, std::size_t column) const {
    const Field& source = sources_[column];
    return {source.dtype, static_cast<const std::byte*>(bytes_.data()) + row * row_bytes_ + source.offset};
}

std::string Rows::place(std::uint64_t row, std::size_t column) const {
    std::vector<std::uint64_t> index(shape_.begin(), shape_.end());
    for (std::size_t axis = index.size(); axis-- > 0;) row /= std::exchange(index[axis], row % index[axis]);
    const std::string& field = columns_[column].name;
    return fmt::format("{}{}{}", index.empty() ? "" : fmt::format("[{}]", fmt::join(index, ", ")),
                       field.empty() ? "" : ".", field);
}

Converted convert_items(const AnyView& value, DType item, const std::string& label) {
    if (item.is_number() && value.dtype() == item) return {value.clone()};
    const Rows rows(value, item, label);
    Converted converted{AnyArray::uninitialized(value.device(), item, rows.shape())};
    std::vector<std::byte> bytes(rows.shape().size() * item.size());
    for (std::uint64_t row = 0; row < rows.shape().size(); ++row) {
        for (std::size_t i = 0; i < rows.columns().size(); ++i) {
            const Field& column = rows.columns()[i];
            const Number given = rows.at(row, i);
            if (column.name.find("[byte ") != std::string::npos && given.dtype() != column.dtype &&
                given.to_double() != 0) {
                throw UsageError(
                    fmt::format("{}{} is in a union or a struct that macros declare, so it takes 0, or bytes "
                                "from a file of uint8",
                                label, rows.place(row, i)));
            }
            const std::optional<Number> number = given.as(column.dtype.scalar());
            if (!number) {
                throw UsageError(fmt::format("{}{} is {}, which would not keep its value as {}", label,
                                             rows.place(row, i), given.to_string(), column.dtype.name()));
            }
            converted.rounded =
                converted.rounded || std::islessgreater(number->to_double(), given.to_double());
            std::memcpy(&bytes[row * item.size() + column.offset], number->data(), column.dtype.size());
        }
    }
    converted.items.view().copy_from(bytes);
    return converted;
}

void print_array(const AnyView& array) {
    const Rows rows(array, array.dtype(), "");
    const Shape& shape = array.shape();
    const std::size_t columns = rows.columns().size();
    const std::uint64_t per_line =
        array.dtype().is_number() && shape.rank() > 0 ? shape[shape.rank() - 1] : columns;
    for (std::uint64_t i = 0; i < array.size() * columns; ++i) {
        fmt::print("{}{}", rows.at(i / columns, i % columns).to_string(),
                   (i + 1) % per_line == 0 ? '\n' : ' ');
    }
    if (shape == Shape(0)) fmt::print("\n");
}

}  // namespace clave::cli
