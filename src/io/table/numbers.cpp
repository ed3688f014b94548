#include "io/table/numbers.hpp"

#include "core/types.hpp"

#include <cstring>

namespace clave::detail {

void TableNumbers::add_huge(std::uint64_t value) {
    if (is_real() || signs_ < 0) return add_real(static_cast<double>(value));
    type_ = ScalarType::uint64;
    add(value);
}

void TableNumbers::add_written(std::size_t count) {
    if (type_ == ScalarType::int64) {
        for (const std::uint64_t word : room().first(count)) signs_ |= static_cast<std::int64_t>(word);
    }
    count_ += count;
}

void TableNumbers::make_room() { words_.size() < most_block ? words_.resize(4 * words_.size()) : store(); }

void TableNumbers::store() {
    if (count_ == 0) return;
    const auto bytes = std::as_bytes(std::span(words_).first(count_));
    convert(blocks_.emplace_back(Block{type_, {bytes.begin(), bytes.end()}}));
    stored_ += count_;
    count_ = 0;
}

void TableNumbers::become_real() {
    store();
    type_ = ScalarType::float64;
    for (Block& block : blocks_) convert(block);
}

void TableNumbers::convert(Block& block) const {
    if (!is_real() || block.type == real_) return;
    const std::size_t count = block.bytes.size() / sizeof(std::uint64_t);
    std::vector<std::byte> converted(count * DType(real_).size());
    const auto convert_all = [&]<class From, class To>(From from, To to) {
        for (std::size_t i = 0; i < count; ++i) {
            std::memcpy(&from, &block.bytes[i * sizeof from], sizeof from);
            to = static_cast<To>(from);
            std::memcpy(&converted[i * sizeof to], &to, sizeof to);
        }
    };
    const auto convert_from = [&](auto from) {
        real_ == ScalarType::float32 ? convert_all(from, float{}) : convert_all(from, double{});
    };
    if (block.type == ScalarType::float64) convert_from(double{});
    if (block.type == ScalarType::int64) convert_from(std::int64_t{});
    if (block.type == ScalarType::uint64) convert_from(std::uint64_t{});
    block = {real_, std::move(converted)};
}

AnyArray TableNumbers::upload(const Device& device, const Shape& shape) {
    store();
    AnyArray array = AnyArray::uninitialized(device, is_real() ? real_ : type_, shape);
    const AnyView items = array.view().reshape(array.size());
    // Last first, since a heap gives back only its end.
    for (std::uint64_t end = array.size(); !blocks_.empty(); blocks_.pop_back()) {
        const std::uint64_t begin = end - blocks_.back().bytes.size() / array.dtype().size();
        items.slice(begin, end).copy_from(blocks_.back().bytes);
        end = begin;
    }
    return array;
}

}  // namespace clave::detail
