#include "formats/table/numbers.hpp"

#include <cmath>
#include <utility>

namespace clave::detail {
namespace {

double as_double(CellValue cell) {
    if (cell.type == ScalarType::int64) return static_cast<double>(static_cast<std::int64_t>(cell.bits));
    return cell.type == ScalarType::uint64 ? static_cast<double>(cell.bits)
                                           : std::bit_cast<double>(cell.bits);
}

/// Last first, since a heap gives back only its end.
void move_blocks(auto& blocks, const AnyView& items) {
    for (std::uint64_t end = items.size(); !blocks.empty(); blocks.pop_back()) {
        items.slice(end - blocks.back().size(), end).copy_from(std::as_bytes(std::span(blocks.back())));
        end -= blocks.back().size();
    }
}

}  // namespace

std::uint64_t TableNumbers::in_common_type(CellValue cell) {
    bool is_unsigned = !is_real() && cell.type != ScalarType::float64 && as_double(cell) >= 0;
    if (is_unsigned && type_ == ScalarType::int64) {
        store();
        for (const auto& block : blocks_) is_unsigned = is_unsigned && std::ranges::max(block) <= INT64_MAX;
    }
    if (!is_unsigned && !is_real()) {
        store();
        for (auto& block : blocks_)
            for (std::uint64_t& word : block) word = real_cell(as_double({type_, word})).bits;
    }
    type_ = is_unsigned ? ScalarType::uint64 : ScalarType::float64;
    return is_unsigned ? cell.bits : real_cell(as_double(cell)).bits;
}

void TableNumbers::store() {
    if (count_ != 0) blocks_.emplace_back(words_.data(), words_.data() + std::exchange(count_, 0));
    if (!is_real() || real_ == ScalarType::float64) return;
    const auto to_float = [](std::uint64_t word) { return static_cast<float>(std::bit_cast<double>(word)); };
    const auto to_half = [this](std::uint64_t word) {
        const auto value = std::bit_cast<double>(word);
        const auto bits_of = [&](auto rounded) {
            if (!too_large_ && std::isinf(static_cast<float>(rounded)) && !std::isinf(value))
                too_large_ = value;
            return rounded.bits();
        };
        return real_ == ScalarType::float16 ? bits_of(half(value)) : bits_of(bfloat16(value));
    };
    for (auto& block : std::exchange(blocks_, {})) {
        const std::vector<std::uint64_t> words = std::move(block);  // freed as soon as it is converted
        if (real_ == ScalarType::float32) {
            std::ranges::transform(words, floats_.emplace_back(words.size()).begin(), to_float);
        } else {
            std::ranges::transform(words, halves_.emplace_back(words.size()).begin(), to_half);
        }
    }
}

std::optional<double> TableNumbers::too_large() {
    if (DType(real_).is_half()) store();
    return too_large_;
}

std::vector<ColumnSpread> TableNumbers::narrow(std::size_t columns) {
    store();
    real_ = ScalarType::float32;
    std::vector<ColumnSpread> spreads(columns);
    std::uint64_t count = 0;
    for (const auto& block : blocks_)
        for (const std::uint64_t word : block) spreads[count++ % columns].add(std::bit_cast<double>(word));
    return spreads;
}

AnyArray TableNumbers::upload(const Device& device, const Shape& shape) {
    store();
    AnyArray array = AnyArray::uninitialized(device, is_real() ? real_ : type_, shape);
    const AnyView items = array.view().reshape(array.size());
    // Only one of them has any.
    move_blocks(blocks_, items);
    move_blocks(floats_, items);
    move_blocks(halves_, items);
    return array;
}

}  // namespace clave::detail
