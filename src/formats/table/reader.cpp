// Reads a table's data cell by cell, so that a row may be of any length. Plain numbers take a short way.

#include "core/file.hpp"
#include "core/message.hpp"
#include "core/text.hpp"
#include "formats/arrays.hpp"
#include "formats/table/numbers.hpp"
#include "formats/table/survey.hpp"
#include "graph/build.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

namespace clave::detail {
namespace {

class TableReader {
public:
    TableReader(const Device& device, const std::string& path, const LoadOptions& options, bool joined)
        : device_(device), input_(path, options), survey_(survey_table(input_, options, joined)) {
        if (!survey_.picked.empty()) row_.resize(std::ranges::max(survey_.picked) + 1);
        for (const std::size_t column : survey_.picked) row_[column].emplace();
    }

    AnyArray read() {
        for (;;) {
            input_.require(TextInput::reach + shown_row_bytes);
            if (input_.unread.empty()) break;
            row_text_ = input_.unread.substr(0, shown_row_bytes);
            if (!is_digit(input_.unread[0]) && skip_filler()) continue;
            row_.empty() ? read_row<false>() : read_row<true>();
            if (row_.empty() && rows_ >= next_try_)
                numbers_.is_real() ? read_plain_rows<true>() : read_plain_rows<false>();
        }
        if (rows_ == 0) fail<FileError>("'{}' holds no numbers", input_.name());
        if (inexact_.line != 0 && numbers_.is_real())
            survey_.refuse(inexact_,
                           "this integer would lose digits as a float; write it with a decimal point or, if "
                           "it fits 64 bits, pick its column alone");
        if (survey_.notation.is_guess()) survey_.refuse_doubtful(doubtful_, doubtful_text_);
        if (const std::optional<double> value = numbers_.too_large())
            fail<FileError>("'{}' holds {}, which is too large for {}", input_.name(), *value,
                            DType(survey_.options.real));
        const std::size_t width = row_.empty() ? survey_.width : survey_.picked.size();
        const bool is_vector = rows_ == 1 || width == 1;
        if (numbers_.is_real() && narrows_unasked(device_, survey_.options)) narrow(is_vector ? 1 : width);
        AnyArray array = numbers_.upload(device_, is_vector ? Shape(rows_ * width) : Shape(rows_, width));
        if (first_empty_.line != 0 && survey_.options.observer != nullptr)
            survey_.options.observer->warn(
                survey_.where(first_empty_) + ": an empty cell is read as NaN" +
                (empty_cells_ == 1 ? "" : fmt::format(" ({} in all)", empty_cells_)));
        return array;
    }

private:
    static constexpr std::size_t shown_row_bytes = 4096;

    /// Passes over a comment, or the padding at the end of a file.
    bool skip_filler() {
        if (input_.unread[0] == '\0' && input_.ended() && is_padding(input_.unread)) {
            input_.unread = {};
            return true;
        }
        if (!starts_comment(input_.unread, survey_.dialect)) {
            if (!row_.empty()) survey_.check_label(line_, row_text_);
            return false;
        }
        const std::string_view line = take_line(input_.unread);
        if (line.size() > TextInput::reach)
            survey_.refuse({line_}, "the comment is longer than {}", size_text(TextInput::reach));
        survey_.check_comment(line_++, line);
        return true;
    }

    /// Takes full rows of plain numbers with its state in registers, and stops before any other row.
    template <bool Real>
    [[gnu::noinline]] void read_plain_rows() {
        const char separator = survey_.dialect.separator;
        const char mark = survey_.notation.plain_mark();
        const std::size_t width = survey_.width;
        const std::span<std::uint64_t> room = numbers_.room();
        const char* const end = input_.unread.end();
        const char* start = input_.unread.data();
        std::size_t count = 0;
        for (const char* at = start; room.size() - count >= width; start = at, count += width) {
            std::size_t column = 0;
            for (CellValue item; column < width; ++column, ++at) {
                at = read_plain_cell(at, separator, mark, item);
                if (at == nullptr || is_line_end(*at) != (column + 1 == width)) break;
                if (!Real && item.type != ScalarType::int64) break;
                if (Real && item.type == ScalarType::int64)
                    item = real_cell(static_cast<double>(static_cast<std::int64_t>(item.bits)));
                room[count + column] = item.bits;
            }
            // At the buffer's end, the LF of a CRLF may be yet to come.
            if (column != width || at == end) break;
            if (at[-1] == '\r' && *at == '\n') ++at;
        }
        if (count == 0) {
            next_try_ = rows_ + 16;  // where no row is plain, few are parsed twice
            return;
        }
        numbers_.add_written(count);
        line_ += count / width;
        rows_ += count / width;
        input_.unread = {start, end};
    }

    template <bool Picking>
    void read_row() {
        const char separator = survey_.dialect.separator;
        std::size_t column = 0;
        filled_ = 0;
        const std::uint64_t row_line = line_;
        for (bool ends_row = false; !ends_row; ++column) {
            if (input_.require()) row_text_ = {};
            CellValue item;
            const char mark = survey_.notation.plain_mark();
            const char* const at = !Picking || is_picked(column)
                                       ? read_plain_cell(input_.unread.data(), separator, mark, item)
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
            if (!Picking) numbers_.add(item);
            if (Picking && is_picked(column)) row_[column] = item;
        }
        end_row(row_line, column);
    }

    /// False for an empty cell.
    [[gnu::noinline]] bool read_other_cell(std::size_t column, CellValue& item, bool& ends_row) {
        const TextPlace place{line_, column + 1};
        const std::size_t before = input_.unread.size();
        const Cell cell = take_cell(input_.unread, survey_.dialect);
        if (cell.unclosed) survey_.refuse_quote(place);
        if (before - input_.unread.size() > TextInput::reach)
            survey_.refuse(place, "the cell is longer than {}", size_text(TextInput::reach));
        line_ += cell.lines;
        ends_row = cell.ends_row;
        if (cell.text.empty()) {
            // Writers quote the empty cell of a one-column table, to tell it from an empty row.
            if (!cell.quoted || survey_.width != 1 || column != 0) return false;
            item = empty_cell(place);
        } else if (row_.empty() || is_picked(column)) {
            item = item_of(cell, place);
        }
        return true;
    }

    CellValue item_of(const Cell& cell, TextPlace place) {
        Spelling spelling = read_spelling(cell.text, survey_.dialect);
        if (spelling.kind == Spelling::Kind::text) survey_.refuse_text(place, cell.text, row_text_);
        const bool overflows = std::isinf(static_cast<float>(spelling.value)) && !std::isinf(spelling.value);
        if (spelling.kind == Spelling::Kind::too_large || (overflows && real_ == ScalarType::float32))
            survey_.refuse(place, "{} is too large for {}", excerpt(cell.text), DType(real_));
        if (!survey_.notation.settle(spelling, cell.quoted)) {
            if (spelling.doubtful) survey_.refuse_doubtful(place, cell.text);
            survey_.refuse(place, "'{}' disagrees with the table's decimal mark, '{}'", legible(cell.text),
                           survey_.notation.mark());
        }
        if (spelling.doubtful && doubtful_.line == 0) {
            doubtful_ = place;
            doubtful_text_ = cell.text;
        }
        if (spelling.rounded && inexact_.line == 0) inexact_ = place;
        if (spelling.kind != Spelling::Kind::whole) return real_cell(spelling.value);
        if (spelling.value < 0) return {ScalarType::int64, -spelling.magnitude};
        return {spelling.magnitude > INT64_MAX ? ScalarType::uint64 : ScalarType::int64, spelling.magnitude};
    }

    CellValue empty_cell(TextPlace place) {
        if (empty_cells_++ == 0) first_empty_ = place;
        return real_cell(std::numeric_limits<double>::quiet_NaN());
    }

    /// Empty cells wait for a later one that is not, since they may be a row's padding or a whole empty row.
    [[gnu::noinline]] void fill_empty_cells(std::uint64_t line, std::size_t end) {
        if (survey_.width != 0) end = std::min(end, survey_.width);
        for (std::size_t column = filled_; column < end; ++column) {
            if (row_.empty()) numbers_.add(empty_cell({line, column + 1}));
            if (is_picked(column)) row_[column] = empty_cell({line, column + 1});
        }
    }

    bool is_picked(std::size_t column) const { return column < row_.size() && row_[column].has_value(); }

    void end_row(std::uint64_t line, std::size_t cells) {
        if (filled_ == 0) return;
        if (filled_ != survey_.width) [[unlikely]] {
            if (survey_.width == 0) survey_.width = filled_;
            if (cells < survey_.width || filled_ > survey_.width)
                survey_.refuse_width(line, cells < survey_.width ? cells : filled_, row_text_);
            fill_empty_cells(line, survey_.width);
        }
        for (const std::size_t column : survey_.picked) numbers_.add(*row_[column]);
        ++rows_;
    }

    void narrow(std::size_t columns) {
        const std::vector<ColumnSpread> spreads = numbers_.narrow(columns);
        for (std::size_t i = 0; i < columns; ++i) {
            if (!spreads[i].is_lost()) continue;
            const std::size_t column = survey_.picked.empty() ? i : survey_.picked[i];
            spreads[i].refuse(survey_.where({survey_.data_line, rows_ == 1 ? 0 : column + 1}),
                              survey_.options);
        }
    }

    const Device& device_;
    TextInput input_;
    Survey survey_;
    ScalarType real_ = real_on(device_, survey_.options.real);
    TableNumbers numbers_{survey_.options.real};
    std::vector<std::optional<CellValue>> row_;  ///< by column, with a value in those that are picked
    std::uint64_t line_ = survey_.start_line;
    std::uint64_t rows_ = 0;
    std::uint64_t next_try_ = 1;  ///< the row count at which plain rows are looked for
    std::size_t filled_ = 0;      ///< this row's cells, up to the last that is not empty
    std::string_view row_text_;   ///< from this row's start on; empty once that has left the buffer
    std::uint64_t empty_cells_ = 0;
    TextPlace first_empty_;
    TextPlace inexact_;  ///< the first integer that no double equals
    TextPlace doubtful_;
    std::string doubtful_text_;
};

}  // namespace

AnyArray load_table(const Device& device, const std::string& path, const LoadOptions& options, bool joined) {
    return TableReader(device, path, options, joined).read();
}

}  // namespace clave::detail
