#include "formats/mtx_reader.hpp"

#include "core/file.hpp"
#include "core/interrupt.hpp"
#include "core/message.hpp"
#include "core/text.hpp"
#include "formats/words.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

namespace clave::detail {
namespace {

template <class T>
std::optional<T> parse_whole(std::string_view word) {
    if (word.size() > 1 && word[0] == '+' && is_digit(word[1])) word.remove_prefix(1);
    T value = 0;
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
    // Some programs write every number as a float: 2.0.
    const std::string_view rest(end, word.end());
    const bool is_whole = rest.empty() || (rest[0] == '.' && rest.find_first_not_of('0', 1) == rest.npos);
    return error == std::errc() && is_whole ? std::optional(value) : std::nullopt;
}

}  // namespace

MtxReader::MtxReader(const std::string& path, const LoadOptions& options) : input_(path, options) {
    read_banner();
    read_sizes();
}

bool MtxReader::read_line() {
    input_.require();
    if (input_.unread.empty()) return false;
    const std::string_view line = take_line(input_.unread);
    if (++line_ % 4096 == 0) poll_interrupt();
    if (line.size() > TextInput::reach) refuse("the line is longer than {}", size_text(TextInput::reach));
    if (taken_ == 0 && trim(line) == matrix_comment) is_marked_matrix_ = true;
    words_.clear();
    append_words(line, words_);
    return true;
}

bool MtxReader::read_record() {
    while (read_line()) {
        if (!words_.empty() && words_[0][0] != '%' && !is_padding(words_[0])) return true;
    }
    return false;
}

void MtxReader::read_banner() {
    while (read_line() && words_.empty()) {
    }
    line_ = std::max<std::uint64_t>(line_, 1);
    if (words_.size() != 5 ||
        (lower_case(words_[0]) != "%%matrixmarket" && lower_case(words_[0]) != "%matrixmarket")) {
        refuse(
            "a Matrix Market file starts with a line like "
            "'%%MatrixMarket matrix coordinate real general'");
    }
    const auto choice = [this](std::size_t word, std::string_view what, std::string_view names) {
        const std::vector<std::string_view> known = split(names, ", ");
        const auto found = std::find(known.begin(), known.end(), lower_case(words_[word]));
        if (found == known.end())
            refuse("the {} is '{}', and not one of: {}", what, excerpt(words_[word]), names);
        return found - known.begin();
    };
    choice(1, "object", "matrix");
    coordinate_ = choice(2, "format", "coordinate, array") == 0;
    // The last two are not in the specification; SciPy writes one of them.
    constexpr Field fields[] = {Field::real,    Field::integer, Field::complex,
                                Field::pattern, Field::real,    Field::natural};
    field_ = fields[choice(3, "field", "real, integer, complex, pattern, double, unsigned-integer")];
    symmetry_ = static_cast<Symmetry>(choice(4, "symmetry", "general, symmetric, skew-symmetric, hermitian"));
    if (field_ == Field::pattern && !coordinate_) refuse("a pattern has no values, so it cannot be an array");
    if (field_ == Field::pattern && symmetry_ == Symmetry::skew)
        refuse("a pattern has no signs, so it cannot be skew-symmetric");
    if (field_ == Field::natural && symmetry_ == Symmetry::skew) field_ = Field::integer;
}

void MtxReader::read_sizes() {
    if (!read_record()) refuse("the file ends before the line of sizes");
    if (words_.size() != (coordinate_ ? 3U : 2U)) {
        refuse("expected the numbers of {}, but the line has {} words",
               coordinate_ ? "rows, columns and entries" : "rows and columns", words_.size());
    }
    const std::uint64_t rows = to_count(words_[0], "number of rows");
    const std::uint64_t columns = to_count(words_[1], "number of columns");
    if (std::max<std::uint64_t>(rows, 1) > (INT64_MAX - 2) / std::max<std::uint64_t>(columns, 1))
        refuse("{} rows of {} columns are too many: a shape has fewer than 2^63 items", rows, columns);
    shape_ = {rows, columns};
    if (symmetry_ != Symmetry::general && rows != columns)
        refuse("a matrix with a symmetry is square, but this has shape {}", shape_);

    if (coordinate_) {
        count_ = to_count(words_[2], "number of entries");
    } else if (symmetry_ == Symmetry::general) {
        count_ = shape_.size();
    } else {
        count_ = (shape_.size() - rows) / 2 + (symmetry_ == Symmetry::skew ? 0 : rows);
        place_.row = symmetry_ == Symmetry::skew ? 1 : 0;
    }
    // Each word takes a character and a separator, but for the last.
    const std::uint64_t bytes = input_.most_left();
    const std::uint64_t words = (coordinate_ ? 2 : 0) + value_words();
    if (count_ > (bytes + 1) / (2 * words))
        refuse("the header announces {} entries, which the {} bytes after it cannot hold", count_, bytes);
}

std::uint64_t MtxReader::to_count(std::string_view word, std::string_view what) const {
    const auto count = parse_whole<std::uint64_t>(word);
    if (!count) refuse("the {} is '{}', and must be a whole number from 0 to 2^64 - 1", what, excerpt(word));
    return *count;
}

std::uint64_t MtxReader::to_index(std::string_view word, int axis) const {
    const std::uint64_t index = parse_whole<std::uint64_t>(word).value_or(0);
    if (index == 0 || index > shape_[axis]) {
        refuse("the {} is '{}', and must be a whole number from 1 to {}", axis == 0 ? "row" : "column",
               excerpt(word), shape_[axis]);
    }
    return index - 1;
}

double MtxReader::to_real(std::string_view word) const {
    const std::optional<double> value = parse_number(word);
    if (!value) refuse("'{}' is not a number that float64 can hold", excerpt(word));
    return *value;
}

std::size_t MtxReader::value_words() const {
    return field_ == Field::pattern ? 0 : (field_ == Field::complex ? 2 : 1);
}

void MtxReader::read_value(std::string_view word, Entry& entry) const {
    if (field_ == Field::integer) {
        const auto whole = parse_whole<std::int64_t>(word);
        if (!whole) refuse("the header announces integers, but '{}' is no int64", excerpt(word));
        entry.whole = *whole;
        entry.value = static_cast<double>(*whole);
    } else if (field_ == Field::natural) {
        const std::uint64_t whole = to_count(word, "value");
        entry.whole = static_cast<std::int64_t>(whole);
        entry.value = static_cast<double>(whole);
    } else {
        entry.value = to_real(word);
    }
}

void MtxReader::mirror(const Entry& entry) {
    const bool skew = symmetry_ == Symmetry::skew;
    if (entry.row == entry.column) {
        if (skew && (entry.value != 0 || entry.imaginary != 0))
            refuse("a skew-symmetric matrix has zeros on its diagonal");
        if (symmetry_ == Symmetry::hermitian && entry.imaginary != 0)
            refuse("a hermitian matrix has real numbers on its diagonal");
        return;
    }
    // Either triangle will do, but a file with both would have its entries doubled.
    const bool lower = entry.row > entry.column;
    if (stores_lower_.value_or(lower) != lower)
        refuse("a matrix with a symmetry stores one triangle, but this entry is in the other");
    stores_lower_ = lower;
    if (skew && entry.whole == INT64_MIN) refuse("the negative of {} is no int64", entry.whole);
    const bool negates_imaginary = field_ == Field::complex && symmetry_ != Symmetry::symmetric;
    mirrored_ = {entry.column, entry.row, skew ? -entry.value : entry.value,
                 skew ? -entry.whole : entry.whole, negates_imaginary ? -entry.imaginary : entry.imaginary};
}

std::optional<MtxReader::Entry> MtxReader::next() {
    if (mirrored_) return std::exchange(mirrored_, std::nullopt);
    if (!read_record()) {
        if (taken_ != count_) refuse("the file ends after {} of its {} entries", taken_, count_);
        return std::nullopt;
    }
    if (taken_++ == count_) refuse("the header announces {} entries, but there are more", count_);
    const std::size_t first_value = coordinate_ ? 2 : 0;
    if (words_.size() != first_value + value_words()) {
        constexpr std::string_view indexed[] = {"a row and a column", "a row, a column and a value",
                                                "a row, a column, a real and an imaginary part"};
        const std::string_view alone =
            field_ == Field::complex ? "a real and an imaginary part" : "one value";
        refuse("expected {}, but the line has {} words", coordinate_ ? indexed[value_words()] : alone,
               words_.size());
    }

    Entry entry = place_;
    if (coordinate_) {
        entry.row = to_index(words_[0], 0);
        entry.column = to_index(words_[1], 1);
    } else if (++place_.row == shape_[0]) {
        // Arrays go down each column, from the diagonal if they have a symmetry.
        ++place_.column;
        place_.row =
            symmetry_ == Symmetry::general ? 0 : place_.column + (symmetry_ == Symmetry::skew ? 1 : 0);
    }
    if (field_ != Field::pattern) read_value(words_[first_value], entry);
    if (field_ == Field::complex) entry.imaginary = to_real(words_.back());
    if (symmetry_ != Symmetry::general) mirror(entry);
    return entry;
}

}  // namespace clave::detail
