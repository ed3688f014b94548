#include "io/table/numbers.hpp"

#include <cstring>
#include <utility>

namespace clave::detail {
namespace {

template <class T>
void each_number(const std::vector<std::byte>& block, auto take) {
    T value;
    for (std::size_t i = 0; i < block.size() / sizeof value; ++i)
        take(i, *static_cast<T*>(std::memcpy(&value, &block[i * sizeof value], sizeof value)));
}

/// Converts in place, since no float is larger than the numbers that come.
template <class From>
void make_real(std::vector<std::byte>& block, ScalarType real) {
    const auto put = [&](std::size_t i, auto value) {
        std::memcpy(&block[i * sizeof value], &value, sizeof value);
    };
    each_number<From>(block, [&](std::size_t i, From value) {
        real == ScalarType::float32 ? put(i, static_cast<float>(value)) : put(i, static_cast<double>(value));
    });
    block.resize(block.size() / sizeof(From) * DType(real).size());
    block.shrink_to_fit();
}

}  // namespace

std::uint64_t TableNumbers::in_common_type(CellValue cell) {
    using enum CellValue::Kind;
    const auto whole_value = static_cast<std::int64_t>(cell.bits);
    if (!is_real() && cell.kind != real) {
        bool has_negative = cell.kind == whole && whole_value < 0;
        if (type_ == ScalarType::int64) {
            store();
            for (const Block& block : blocks_)
                each_number<std::int64_t>(
                    block, [&](std::size_t, std::int64_t value) { has_negative |= value < 0; });
        }
        if (!has_negative) type_ = ScalarType::uint64;
        if (!has_negative) return cell.bits;
    }
    if (!is_real()) {
        store();
        for (Block& block : blocks_)
            type_ == ScalarType::int64 ? make_real<std::int64_t>(block, real_)
                                       : make_real<std::uint64_t>(block, real_);
        type_ = ScalarType::float64;
    }
    if (cell.kind == real) return cell.bits;
    return real_cell(cell.kind == huge ? static_cast<double>(cell.bits) : static_cast<double>(whole_value))
        .bits;
}

void TableNumbers::store() {
    if (count_ == 0) return;
    const auto bytes = std::as_bytes(std::span(words_).first(count_));
    Block& block = blocks_.emplace_back(bytes.begin(), bytes.end());
    if (is_real() && real_ == ScalarType::float32) make_real<double>(block, real_);
    stored_ += std::exchange(count_, 0);
}

std::vector<Spread> TableNumbers::narrow(std::size_t columns) {
    store();
    real_ = ScalarType::float32;
    std::vector<Spread> spreads(columns);
    std::uint64_t count = 0;
    for (Block& block : blocks_) {
        each_number<double>(block, [&](std::size_t, double value) { spreads[count++ % columns].add(value); });
        make_real<double>(block, real_);
    }
    return spreads;
}

AnyArray TableNumbers::upload(const Device& device, const Shape& shape) {
    store();
    AnyArray array = AnyArray::uninitialized(device, is_real() ? real_ : type_, shape);
    const AnyView items = array.view().reshape(array.size());
    // Last first, since a heap gives back only its end.
    for (std::uint64_t end = array.size(); !blocks_.empty(); blocks_.pop_back()) {
        const std::uint64_t begin = end - blocks_.back().size() / array.dtype().size();
        items.slice(begin, end).copy_from(blocks_.back());
        end = begin;
    }
    return array;
}

}  // namespace clave::detail
