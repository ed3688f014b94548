#pragma once

#include <clave/any_array.hpp>

#include "formats/spread.hpp"
#include "formats/table/plain_cell.hpp"

#include <optional>
#include <span>
#include <vector>

namespace clave::detail {

/// A table's numbers as they are read, in blocks, so that growing never copies. They are `int64` until one
/// needs `uint64` or a float.
class TableNumbers {
public:
    explicit TableNumbers(ScalarType real) : real_(real), words_(1 << 9) {}

    bool is_real() const { return type_ == ScalarType::float64; }

    void add(CellValue cell) {
        if (cell.type != type_) cell.bits = in_common_type(cell);
        if (count_ == words_.size()) words_.size() < 1 << 17 ? words_.resize(4 * words_.size()) : store();
        words_[count_++] = cell.bits;
    }
    /// A place for further numbers of the present type, `int64` or `float64`. It may be empty.
    std::span<std::uint64_t> room() {
        return std::span(words_).subspan(type_ == ScalarType::uint64 ? words_.size() : count_);
    }
    void add_written(std::size_t count) { count_ += count; }

    /// Makes `float32` of a table of `float64`, and gives what that did to each column.
    std::vector<ColumnSpread> narrow(std::size_t columns);
    /// The first number that the real type would make infinite, once all are added.
    std::optional<double> too_large();
    /// Frees each block as it goes to the device.
    AnyArray upload(const Device& device, const Shape& shape);

private:
    /// The cell's bits in a type that holds it and all before it, which becomes the table's.
    std::uint64_t in_common_type(CellValue cell);
    void store();

    ScalarType real_;
    ScalarType type_ = ScalarType::int64;  ///< of the words, stored or not
    std::vector<std::uint64_t> words_;
    std::size_t count_ = 0;
    std::vector<std::vector<std::uint64_t>> blocks_;
    std::vector<std::vector<float>> floats_;          ///< in their place, in a table of `float32`
    std::vector<std::vector<std::uint16_t>> halves_;  ///< likewise, as bits
    std::optional<double> too_large_;
};

}  // namespace clave::detail
