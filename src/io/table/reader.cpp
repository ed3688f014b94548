// Reads a table's data cell by cell, so that a row may be of any length. Plain numbers take a short way.

#include "core/text.hpp"
#include "io/table/cells.hpp"
#include "io/table/numbers.hpp"
#include "io/table/survey.hpp"
#include "io/table/table.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>

namespace clave::detail {
namespace {

constexpr std::uint64_t exact_in_double = std::uint64_t{1} << 53;

struct Item {
    enum class Kind : std::uint8_t { whole, huge, real, empty };
    Kind kind = Kind::empty;
    std::uint64_t bits = 0;
};

Item real_item(double value) { return {Item::Kind::real, std::bit_cast<std::uint64_t>(value)}; }

const char* add_digits(const char* at, std::uint64_t& sum) {
    for (unsigned digit = 0; (digit = static_cast<unsigned char>(*at) - unsigned{'0'}) < 10; ++at)
        sum = 10 * sum + digit;
    return at;
}

/// Reads an integer of up to 15 digits, or a fraction with this mark, and gives its end; or else null.
[[gnu::always_inline]] inline const char* read_plain_number(const char* begin, char mark, Item& item) {
    static constexpr std::array powers{1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                       1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    const bool negative = *begin == '-';
    const char* const first = begin + (negative || *begin == '+' ? 1 : 0);
    std::uint64_t sum = 0;
    const char* const point = add_digits(first, sum);
    if (point == first) return nullptr;
    const bool has_mark = *point == mark && mark != 0;
    if (!has_mark && (*point | 0x20) != 'e') {
        item = {Item::Kind::whole, negative ? -sum : sum};
        return point - first <= 15 && !(negative && sum == 0) ? point : nullptr;
    }
    const char* const fraction = point + (has_mark ? 1 : 0);
    const char* end = add_digits(fraction, sum);
    const bool is_exact = (point - first) + (end - fraction) <= 19 && sum <= exact_in_double;
    std::int64_t scale = fraction - end;
    if ((*end | 0x20) == 'e') {
        const char* const digits = end + (end[1] == '-' || end[1] == '+' ? 2 : 1);
        std::uint64_t exponent = 0;
        end = add_digits(digits, exponent);
        if (end == digits || end - digits > 3) return nullptr;
        scale += static_cast<std::int64_t>(digits[-1] == '-' ? -exponent : exponent);
    }
    auto value = static_cast<double>(static_cast<std::int64_t>(sum));
    if (is_exact && std::abs(scale) < std::ssize(powers)) {
        // Both sides are exact, so this rounds once.
        value = scale < 0 ? value / powers[-scale] : value * powers[scale];
    } else {
        std::array<char, 48> copy;
        if (end - first > std::ssize(copy)) return nullptr;
        const bool is_comma = has_mark && mark != '.';
        if (is_comma) std::replace_copy(first, end, copy.begin(), mark, '.');
        const char* const from = is_comma ? copy.data() : first;
        if (std::from_chars(from, from + (end - first), value).ec != std::errc() ||
            value > std::numeric_limits<float>::max())
            return nullptr;
    }
    item = real_item(negative ? -value : value);
    return end;
}

/// Reads a cell that holds only such a number, and gives the place of what ends the cell; or else null.
[[gnu::always_inline]] inline const char* read_plain_cell(const char* at, char separator, char mark,
                                                          Item& item) {
    while (*at == ' ') ++at;
    const bool quoted = *at == '"';
    at = read_plain_number(at + (quoted ? 1 : 0), quoted || mark != separator ? mark : '\0', item);
    if (at == nullptr || (quoted && *at++ != '"')) return nullptr;
    if (*at == separator && separator != ' ') return at;
    const char* const end = at;
    while (*at == ' ' || (*at == '\t' && separator == ' ')) ++at;
    if (is_line_end(*at) || *at == separator) return at;
    return separator == ' ' && at != end && *at > ' ' && *at != '#' ? at - 1 : nullptr;
}

class TableReader {
public:
    TableReader(const std::string& path, const LoadOptions& options, bool joined)
        : options_(options),
          input_(path, options.observer),
          remarks_(input_.name()),
          survey_(survey_table(input_, options.columns, joined, remarks_)),
          numbers_(options.real),
          line_(survey_.line) {
        if (!survey_.picked.empty()) {
            row_.resize(*std::max_element(survey_.picked.begin(), survey_.picked.end()) + 1);
            wanted_.resize(row_.size());
        }
        for (const std::size_t column : survey_.picked) wanted_[column] = 1;
    }

    AnyArray read(const Device& device) {
        for (input_.require(); !input_.unread.empty(); input_.require()) {
            if (!is_digit(input_.unread[0]) && skip_filler()) continue;
            wanted_.empty() ? read_row<false>() : read_row<true>();
            if (wanted_.empty() && rows_ >= next_try_ && gap_ == 0)
                numbers_.is_real() ? read_plain_rows<true>() : read_plain_rows<false>();
        }
        check_whole_table();
        const std::uint64_t columns = numbers_.size() / rows_;
        AnyArray array = numbers_.upload(
            device, rows_ == 1 || columns == 1 ? Shape(numbers_.size()) : Shape(rows_, columns));
        remarks_.send(options_.observer);
        return array;
    }

private:
    /// Passes over a comment, or the padding at the end of a file.
    bool skip_filler() {
        if (input_.unread[0] == '\0' && input_.ended() && is_padding(input_.unread)) {
            input_.unread = {};
            return true;
        }
        if (!starts_comment(input_.unread, survey_.separator)) return false;
        std::string_view line = take_line(input_.unread);
        if (line.size() > TextInput::reach)
            remarks_.refuse({line_}, "the comment is longer than {}", size_text(TextInput::reach));
        std::size_t cells = 0;
        bool has_number = false;
        for (Cell cell; !cell.ends_row; ++cells) {
            cell = take_cell(line, survey_.separator);
            has_number = has_number || read_spelling(cell.text, survey_.separator).is_number() ||
                         cell.text.starts_with("####");
        }
        if (cells == survey_.width && has_number)
            remarks_.warn({line_},
                          "a row that starts as a comment does is skipped, though it has the cells of data");
        ++line_;
        return true;
    }

    /// Takes full rows of plain numbers with its state in registers, and stops before any other row.
    template <bool Real>
    [[gnu::noinline]] void read_plain_rows() {
        const char separator = survey_.separator;
        const char mark = survey_.notation.plain_mark();
        const std::size_t width = survey_.width;
        const std::span<std::uint64_t> room = numbers_.room();
        const char* const end = input_.unread.end();
        const char* start = input_.unread.data();
        std::size_t count = 0;
        std::size_t rows = 0;
        for (const char* at = start; room.size() - count >= width; start = at, count += width) {
            std::size_t column = 0;
            for (Item item; column < width; ++column, ++at) {
                at = read_plain_cell(at, separator, mark, item);
                if (at == nullptr || is_line_end(*at) != (column + 1 == width)) break;
                if (!Real && item.kind != Item::Kind::whole) break;
                if (Real && item.kind == Item::Kind::whole)
                    item = real_item(static_cast<double>(static_cast<std::int64_t>(item.bits)));
                room[count + column] = item.bits;
            }
            // At the buffer's end, the LF of a CRLF may be yet to come.
            if (column != width || at == end) break;
            if (at[-1] == '\r' && *at == '\n') ++at;
            ++rows;
        }
        numbers_.add_written(count);
        line_ += rows;
        rows_ += rows;
        input_.unread = {start, end};
        // Where no row is plain, few are parsed twice.
        if (count == 0) next_try_ = rows_ + 16;
    }

    template <bool Picking>
    void read_row() {
        const char separator = survey_.separator;
        std::size_t column = 0;
        filled_ = 0;
        const std::uint64_t row_line = line_;
        for (bool ends_row = false; !ends_row; ++column) {
            input_.require();
            Item item;
            const bool is_read = !Picking || (column < wanted_.size() && wanted_[column] != 0);
            const char* const at = is_read ? read_plain_cell(input_.unread.data(), separator,
                                                             survey_.notation.plain_mark(), item)
                                           : nullptr;
            if (at != nullptr) {
                ends_row = is_line_end(*at);
                line_ += ends_row ? 1 : 0;
                input_.unread = {at + (*at == '\r' && at[1] == '\n' ? 2 : 1), input_.unread.end()};
            } else if (!read_other_cell(column, item, ends_row)) {
                continue;
            }
            if (column != filled_) fill_empty_cells(row_line, column);
            filled_ = column + 1;
            Picking ? keep(column, item) : add(item);
        }
        end_row(row_line, column);
    }

    /// False for an empty cell.
    [[gnu::noinline]] bool read_other_cell(std::size_t column, Item& item, bool& ends_row) {
        const Place place{line_, column + 1};
        const std::size_t before = input_.unread.size();
        const Cell cell = take_cell(input_.unread, survey_.separator);
        if (cell.unclosed) remarks_.refuse(place, "the quote that opens here is never closed");
        if (before - input_.unread.size() > TextInput::reach)
            remarks_.refuse(place, "the cell is longer than {}", size_text(TextInput::reach));
        line_ += cell.lines;
        ends_row = cell.ends_row;
        item = {};
        if (cell.text.empty()) {
            // Writers quote the empty cell of a one-column table, to tell it from an empty row.
            if (!cell.quoted || survey_.width != 1 || column != 0) return false;
            item = empty_cell(place);
        } else if (wanted_.empty() || (column < wanted_.size() && wanted_[column] != 0)) {
            item = item_of(cell, place);
        }
        return true;
    }

    Item item_of(const Cell& cell, Place place) {
        Spelling spelling = read_spelling(cell.text, survey_.separator);
        if (spelling.kind == Spelling::Kind::text) {
            const bool may_be_huge = is_digit(cell.text.back()) &&
                                     cell.text.find_first_not_of("+-.,0123456789eE") == cell.text.npos;
            remarks_.refuse(place, "'{}' is not a number{}{}", excerpt(cell.text),
                            may_be_huge ? " that float64 can hold" : "",
                            wanted_.empty() ? remarks_.picking_advice(place) : "");
        }
        if (!survey_.notation.settle(spelling, cell.quoted)) {
            remarks_.refuse(place,
                            "'{}' is ambiguous, since other cells have a decimal {}; save with one decimal "
                            "mark and no thousands separators",
                            excerpt(cell.text), survey_.notation.mark() == '.' ? "point" : "comma");
        }
        if (spelling.doubtful && doubtful_.line == 0) {
            doubtful_ = place;
            doubtful_text_ = cell.text;
        }
        if (spelling.rounded) remarks_.warn(place, "a whole number past 64 bits is rounded to a float");
        if (spelling.kind != Spelling::Kind::whole) {
            if (options_.real == ScalarType::float32 && std::isinf(static_cast<float>(spelling.value)) &&
                !std::isinf(spelling.value))
                remarks_.refuse(place, "{} is too large for float32", excerpt(cell.text));
            return real_item(spelling.value);
        }
        const std::uint64_t magnitude = spelling.magnitude;
        if (magnitude != 0 && magnitude >> std::countr_zero(magnitude) >= exact_in_double &&
            inexact_.line == 0)
            inexact_ = place;
        if (spelling.value < 0) return {Item::Kind::whole, -magnitude};
        return {magnitude > INT64_MAX ? Item::Kind::huge : Item::Kind::whole, magnitude};
    }

    Item empty_cell(Place place) {
        remarks_.warn(place, "an empty cell is read as NaN");
        return real_item(std::numeric_limits<double>::quiet_NaN());
    }

    /// Empty cells wait for a later one that is not, since they may be a row's padding or a whole empty row.
    [[gnu::noinline]] void fill_empty_cells(std::uint64_t line, std::size_t end) {
        if (survey_.width != 0) end = std::min(end, survey_.width);
        for (std::size_t column = filled_; column < end; ++column) {
            if (wanted_.empty()) add(empty_cell({line, column + 1}));
            if (column < wanted_.size() && wanted_[column] != 0) keep(column, empty_cell({line, column + 1}));
        }
    }

    void keep(std::size_t column, Item item) {
        if (column < row_.size()) row_[column] = item;
    }

    void add(Item item) {
        if (item.kind == Item::Kind::real) return numbers_.add_real(std::bit_cast<double>(item.bits));
        item.kind == Item::Kind::whole ? numbers_.add_whole(static_cast<std::int64_t>(item.bits))
                                       : numbers_.add_huge(item.bits);
    }

    void end_row(std::uint64_t line, std::size_t cells) {
        if (filled_ != survey_.width || filled_ == 0 || gap_ != 0) [[unlikely]] {
            if (!end_unusual_row(line, cells)) return;
        }
        for (const std::size_t column : survey_.picked) add(row_[column]);
        ++rows_;
    }

    /// False for an empty row.
    [[gnu::noinline]] bool end_unusual_row(std::uint64_t line, std::size_t cells) {
        if (filled_ == 0) {
            if (gap_ == 0 && cells >= survey_.width) gap_ = line;
            return false;
        }
        if (gap_ != 0)
            remarks_.warn({std::exchange(gap_, 0)},
                          "an empty row between others is skipped; write NaN if values are missing there");
        if (survey_.width == 0) survey_.width = filled_;
        const std::size_t width = survey_.width;
        if (cells < width || filled_ > width) {
            const std::size_t count = cells < width ? cells : filled_;
            const bool may_be_decimal = survey_.separator == ',' && count + width == 3;
            remarks_.refuse(
                {line, std::min(count, width) + 1}, "the row has {} cell{}, but {} {}{}", count,
                count == 1 ? "" : "s", rows_ == 0 ? "the header has" : "the rows above have", width,
                may_be_decimal ? "; for one column with decimal commas, end each line with ;" : "");
        }
        fill_empty_cells(line, width);
        return true;
    }

    void check_whole_table() {
        if (rows_ == 0) fail<FileError>("'{}' holds no numbers", input_.name());
        if (inexact_.line != 0 && numbers_.is_real()) {
            remarks_.refuse(
                inexact_,
                "this integer would lose digits as a float, which other cells make the table; pick its "
                "column alone, or write it with a decimal point");
        }
        if (!survey_.notation.is_guess()) return;
        if (survey_.separator != ';') {
            remarks_.refuse(
                doubtful_,
                "'{}' is ambiguous: the comma may mark decimals or group thousands, and no other cell "
                "shows which; save with decimal points and no thousands separators",
                doubtful_text_);
        }
        remarks_.warn(doubtful_,
                      "every fraction has three digits; they are read as decimals, not as thousands");
    }

    const LoadOptions& options_;
    TextInput input_;
    Remarks remarks_;
    Survey survey_;
    TableNumbers numbers_;
    std::vector<char> wanted_;  ///< by column, up to the last that is picked
    std::vector<Item> row_;     ///< likewise
    std::uint64_t line_;
    std::uint64_t rows_ = 0;
    std::uint64_t next_try_ = 1;  ///< the row count at which plain rows are looked for
    std::size_t filled_ = 0;      ///< this row's cells, up to the last that is not empty
    std::uint64_t gap_ = 0;       ///< the line of an empty row that might have been missing values
    Place inexact_;               ///< the first integer that no double equals
    Place doubtful_;
    std::string doubtful_text_;
};

}  // namespace

AnyArray load_table(const Device& device, const std::string& path, const LoadOptions& options, bool joined) {
    return TableReader(path, options, joined).read(device);
}

}  // namespace clave::detail
