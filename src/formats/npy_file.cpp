#include "formats/npy_file.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

namespace clave::detail {
namespace {

template <class Word>
void swap_words(std::span<char> bytes, Word (*swapped)(Word)) {
    for (std::size_t i = 0; i < bytes.size(); i += sizeof(Word)) {
        Word word;
        std::memcpy(&word, &bytes[i], sizeof word);
        word = swapped(word);
        std::memcpy(&bytes[i], &word, sizeof word);
    }
}

}  // namespace

NpyFile::NpyFile(const std::string& path) : file_(path), header_(read_npy_header(file_)) {}

bool NpyFile::is_row_major() const {
    const Shape& shape = header_.shape;
    return !header_.fortran_order || shape.size() == 0 ||
           std::count(shape.begin(), shape.end(), 1) + 1 >= shape.rank();
}

void NpyFile::read(std::uint64_t offset, std::span<char> bytes) const {
    offset += file_.size() - file_.remaining();
    file_.read_at(offset, bytes);
    header_.to_host(bytes);
}

void NpyHeader::to_host(std::span<char> bytes) const {
    if (dtype == ScalarType::boolean) {
        for (char& byte : bytes) byte = static_cast<char>(byte != 0);  // NumPy takes any other byte as true
    }
    if (swapped.empty()) return;
    const std::size_t word_size = dtype.is_number() ? swapped[0].size() : 0;
    if (word_size == 2)
        return swap_words<std::uint16_t>(bytes, [](std::uint16_t word) { return __builtin_bswap16(word); });
    if (word_size == 4)
        return swap_words<std::uint32_t>(bytes, [](std::uint32_t word) { return __builtin_bswap32(word); });
    if (word_size == 8)
        return swap_words<std::uint64_t>(bytes, [](std::uint64_t word) { return __builtin_bswap64(word); });
    for (std::size_t i = 0; i < bytes.size(); i += dtype.size()) {
        for (const auto& [begin, end] : swapped) std::reverse(&bytes[i + begin], bytes.data() + i + end);
    }
}

void NpyFile::read_rows(const Shape& shape, RowRange rows, std::span<char> bytes) const {
    if (bytes.empty()) return;
    const std::uint64_t item_size = header_.dtype.size();
    const std::uint64_t columns = shape.size() / shape[0];
    if (is_row_major() || rows.size() == shape[0]) return read(rows.first * columns * item_size, bytes);
    const std::uint64_t run = rows.size() * item_size;
    for (std::uint64_t column = 0; column < columns; ++column)
        read((column * shape[0] + rows.first) * item_size, bytes.subspan(column * run, run));
}

AnyView NpyFile::arrange(const AnyView& items, const Shape& shape, RowRange rows) const {
    std::vector<std::uint64_t> extents(shape.begin(), shape.end());
    extents[0] = rows.size();
    if (is_row_major()) return items.reshape(Shape(extents));
    std::reverse(extents.begin(), extents.end());
    return items.reshape(Shape(extents)).transpose();
}

}  // namespace clave::detail
