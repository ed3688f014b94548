#pragma once

#include <clave/any_array.hpp>

#include <bit>
#include <cstdint>
#include <span>
#include <vector>

namespace clave::detail {

/// A table's numbers as they are read, in blocks, so that growing never copies. They are `int64` until one
/// needs `uint64` or a float.
class TableNumbers {
public:
    explicit TableNumbers(ScalarType real) : real_(real), words_(least_block) {}

    bool is_real() const { return DType(type_).is_float(); }
    std::uint64_t size() const { return stored_ + count_; }

    void add_whole(std::int64_t value) {
        if (type_ == ScalarType::int64) {
            signs_ |= value;
            return add(static_cast<std::uint64_t>(value));
        }
        if (type_ == ScalarType::uint64 && value >= 0) return add(static_cast<std::uint64_t>(value));
        add_real(static_cast<double>(value));
    }
    /// For one past the range of `int64`.
    void add_huge(std::uint64_t value);
    void add_real(double value) {
        if (type_ != ScalarType::float64) become_real();
        add(std::bit_cast<std::uint64_t>(value));
    }

    /// A place for further numbers of the present type, `int64` or `float64`. It may be empty.
    std::span<std::uint64_t> room() {
        return std::span(words_).subspan(type_ == ScalarType::uint64 ? words_.size() : count_);
    }
    /// Takes the first numbers of `room()`.
    void add_written(std::size_t count);

    /// Frees each block as it goes to the device.
    AnyArray upload(const Device& device, const Shape& shape);

private:
    static constexpr std::size_t least_block = 1 << 9;
    static constexpr std::size_t most_block = 1 << 17;

    struct Block {
        ScalarType type;
        std::vector<std::byte> bytes;
    };

    void add(std::uint64_t word) {
        if (count_ == words_.size()) make_room();
        words_[count_++] = word;
    }
    void make_room();
    void store();
    void become_real();
    /// Brings a block to the type that the table has by now.
    void convert(Block& block) const;

    ScalarType real_;
    ScalarType type_ = ScalarType::int64;  ///< of `words_`
    std::int64_t signs_ = 0;               ///< negative once a whole number was
    std::vector<std::uint64_t> words_;
    std::size_t count_ = 0;
    std::vector<Block> blocks_;
    std::uint64_t stored_ = 0;
};

}  // namespace clave::detail
