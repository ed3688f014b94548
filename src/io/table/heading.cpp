#include "io/table/heading.hpp"

#include "core/text.hpp"

#include <algorithm>

namespace clave::detail {
namespace {

constexpr std::string_view title_advice = "; if the line is a title, start it with #";
constexpr std::string_view skipped_under_header =
    "a row of text under the header is skipped, as units would be";
constexpr std::string_view skipped_title = "a line that does not fit the rows under it is skipped as a title";

std::vector<std::string> names_of(const std::vector<Cell>& cells) {
    std::vector<std::string> names;
    for (const Cell& cell : cells) {
        std::string& name = names.emplace_back();
        for (std::size_t i = 0; i < cell.text.size(); ++i) {
            name += cell.text[i];
            if (cell.quoted && cell.text[i] == '"') ++i;
        }
    }
    while (!names.empty() && names.back().empty()) names.pop_back();
    return names;
}

bool has_width_of(std::size_t names, const SampleRow& data) {
    return !data.is_whole || (names >= data.filled && names <= data.cells);
}

}  // namespace

Heading::RowAt Heading::next_filled(RowAt row) const {
    return std::find_if(row + 1, rows_.end(), [](const SampleRow& each) { return each.filled != 0; });
}

bool Heading::is_heading(const SampleRow& row) const {
    // pandas heads columns that have no names with ,0,1,2.
    return row.is_heading() ||
           (&row == rows_.data() && rows_.size() > 1 && row.cells > 1 && sample_.counts_up(row, 1) &&
            rows_[1].text.starts_with(std::string{'0', sample_.separator}));
}

/// Whether a row has as many cells as the data, give or take empty ones at its end.
bool Heading::fits(const SampleRow& row) const {
    return !first_->is_whole || (row.filled <= first_->cells && row.cells >= first_->filled);
}

/// R gives the column of row names no cell in the header.
bool Heading::lacks_row_names(const SampleRow& row, RowAt data) const {
    if (data == rows_.end() || row.filled + 1 != data->cells || row.filled != row.cells || row.is_comment)
        return false;
    // R quotes no number, so a row that is all quotes but for its end merely has a trailing separator.
    const auto quotes = static_cast<std::size_t>(std::ranges::count(data->text, '"'));
    const bool trails = data->filled == row.filled && quotes >= 2 * data->filled;
    if (row.text.starts_with('"') && data->text.starts_with('"') && row.filled > 1) return !trails;
    const auto starts = [&](RowAt each, char number) {
        return each != rows_.end() && each->text.starts_with(std::string{number, sample_.separator});
    };
    return sample_.separator == '\t' && row.filled > 1 && starts(data, '1') && starts(data + 1, '2');
}

/// A comment has names only if it can be cut into as many as the data has cells.
std::vector<std::string> Heading::names_in(RowAt row, RowAt data) const {
    std::vector<std::string> names = names_of(cells_in(row->text, sample_.separator));
    if (lacks_row_names(*row, data)) names.emplace(names.begin());
    if (!row->is_comment) return names;
    const std::string_view bare =
        row->text.substr(std::min(row->text.find_first_not_of("#%/ \t"), row->text.size()));
    for (auto& each : {names_of(cells_in(bare, sample_.separator)), names, names_of(cells_in(bare, ' '))}) {
        if (data != rows_.end() && has_width_of(each.size(), *data)) return each;
    }
    return {};
}

void Heading::take_header(RowAt row, RowAt data) {
    header_ = row;
    remarks_.names = names_in(row, data);
}

/// Of the nearest rows of text that have a name for every column, the first; those under it are units.
void Heading::choose_header() {
    std::size_t filled = 0;
    for (auto row = first_; row != rows_.end(); ++row)
        filled = std::max(filled, std::min(row->filled, first_->cells));
    const auto merit = [&](RowAt row) {
        if (!is_heading(*row) || !(fits(*row) || lacks_row_names(*row, first_))) return 0;
        return row->filled == filled || lacks_row_names(*row, first_) ? 3 : (row->filled > filled ? 2 : 1);
    };
    int best = 1;
    for (auto row = rows_.begin(); row != first_; ++row) {
        const int own = merit(row);
        if (own < best || (own == best && has_header() && merit(row - 1) == own)) continue;
        best = own;
        header_ = row;
    }
    if (has_header()) take_header(header_, first_);
}

bool Heading::find_data() {
    const auto starts_data = [&](RowAt row) {
        if (!row->is_numeric() || is_heading(*row)) return false;
        // A title may be a year.
        const auto next = next_filled(row);
        return !(row == rows_.begin() && row->filled == 1 && next != rows_.end() && next->is_heading() &&
                 next->filled > 1);
    };
    for (first_ = rows_.begin(); first_ != rows_.end() && !starts_data(first_);) ++first_;
    if (first_ == rows_.end()) return false;
    choose_header();
    for (auto row = rows_.begin(); row != first_; ++row) {
        if (row != header_ && row->filled != 0) check_title(row);
    }
    if (has_header() && first_->cells > 1 && !remarks_.names.empty() && remarks_.names[0].empty())
        remarks_.warn({header_->line, 1}, "a column with no name, perhaps of row numbers, is read as data");
    return true;
}

/// A row of text above the data must not be data that is damaged, or a header that the data belies.
void Heading::check_title(RowAt row) {
    if (has_header() && row < header_) {
        if (row->numbers != 0 && fits(*row) && header_[-1].filled != 0 && row->filled > 1)
            remarks_.warn({row->line}, "a row with numbers above the header is skipped as a title");
    } else if (has_header()) {
        if (!is_heading(*row)) refuse_first_text(*row, "");
        remarks_.warn({row->line}, skipped_under_header);
    } else if (!is_heading(*row)) {
        if (row->texts != 0 && (fits(*row) || row->words == 0)) refuse_first_text(*row, title_advice);
        remarks_.warn({row->line}, skipped_title);
    } else if (next_filled(row) == first_ && row->filled > 1 && sample_.separator != ' ') {
        const bool is_prose = row + 1 != first_ || row->text.find(", ") != std::string_view::npos;
        if (is_prose) return remarks_.warn({row->line}, skipped_title);
        remarks_.refuse({first_->line}, "the row has {} cells, but the header on line {} has {}{}",
                        first_->cells, row->line, row->filled, title_advice);
    }
}

std::vector<Cell> Heading::picked_cells(const SampleRow& row) const {
    const std::vector<Cell> cells = cells_in(row.text, sample_.separator);
    std::vector<Cell> chosen;
    for (const std::size_t column : picked_) chosen.push_back(column < cells.size() ? cells[column] : Cell());
    return chosen;
}

// A title or a comment may hold the names too, so the last row that does before any value is the header.
bool Heading::find_header(std::span<const std::string> columns) {
    const auto is_value = [&](const Cell& cell) {
        return read_spelling(cell.text, sample_.separator).kind != Spelling::Kind::text && !cell.text.empty();
    };
    std::vector<bool> widths_with_numbers;
    auto data = rows_.begin();
    for (auto row = rows_.begin(); row != rows_.end() && row->is_whole; ++row) {
        if (row->filled == 0 && (!row->is_comment || (has_header() && !header_->is_comment))) continue;
        if (data <= row) data = next_filled(row);
        const std::vector<std::string> names = names_in(row, data);
        std::vector<std::size_t> found;
        for (const std::string& name : columns)
            found.push_back(std::find(names.begin(), names.end(), name) - names.begin());
        // A row of data may hold a name too, as 3 or as a word beside numbers.
        widths_with_numbers.resize(std::max(widths_with_numbers.size(), row->cells + 1));
        const bool is_data = row->numbers != 0 && (has_header() || widths_with_numbers[row->cells]);
        if (row->numbers != 0) widths_with_numbers[row->cells] = true;
        if (!is_data && std::find(found.begin(), found.end(), names.size()) == found.end()) {
            take_header(row, data);
            picked_ = found;
        } else if (has_header() && !row->is_comment &&
                   (row->numbers != 0 || std::ranges::any_of(picked_cells(*row), is_value))) {
            break;
        }
    }
    if (!has_header()) return false;
    for (const std::size_t column : picked_) {
        if (std::count(remarks_.names.begin(), remarks_.names.end(), remarks_.names[column]) > 1)
            remarks_.refuse({header_->line, column + 1}, "several columns have this name");
    }
    for (first_ = next_filled(header_); first_ != rows_.end() && first_->is_heading();
         first_ = next_filled(first_)) {
        const std::vector<Cell> cells = picked_cells(*first_);
        const auto is_unit = [](const Cell& cell) { return is_word(cell.text); };
        if (std::ranges::any_of(cells, is_value) || std::ranges::none_of(cells, is_unit)) break;
        remarks_.warn({first_->line}, skipped_under_header);
    }
    return true;
}

Heading::RowAt Heading::start() const {
    auto row = first_;
    while (has_header() && !header_->is_comment && row[-1].filled == 0) --row;
    return row;
}

// A separator at the end of each row does not make a column, unless the header names one there.
std::size_t Heading::width() const {
    const std::size_t named = remarks_.names.size();
    if (!first_->is_whole || (has_header() && std::max(header_->cells, named) < first_->filled)) return named;
    std::size_t filled = std::max(named, first_->filled);
    for (auto row = first_; row != rows_.end(); ++row)
        filled = std::max(filled, std::min(row->filled, first_->cells));
    return filled;
}

void Heading::refuse_first_text(const SampleRow& row, std::string_view advice) {
    const std::vector<Cell> cells = cells_in(row.text, sample_.separator);
    Place place{row.line, 0};
    for (std::size_t i = cells.size(); i-- > 0;) {
        const Spelling spelling = read_spelling(cells[i].text, sample_.separator);
        if (spelling.kind == Spelling::Kind::text) place.column = i + 1;
        if (spelling.is_number()) remarks_.numeric_column = i;
    }
    const Cell& text = cells.at(std::max<std::uint64_t>(place.column, 1) - 1);
    if (text.unclosed) remarks_.refuse(place, "the quote that opens here is never closed");
    remarks_.refuse(place, "'{}' is not a number{}{}", excerpt(text.text), remarks_.picking_advice(place),
                    advice);
}

void Heading::refuse_text() {
    const auto is_damaged = [](const SampleRow& row) {
        return row.is_whole && row.texts != 0 && !row.is_heading();
    };
    const auto last = std::find_if(rows_.rbegin(), rows_.rend(), is_damaged);
    if (last == rows_.rend()) {
        if (!rows_.empty() && rows_.back().is_whole &&
            cells_in(rows_.back().text, sample_.separator).back().unclosed)
            remarks_.refuse({rows_.back().line}, "a quote that opens in this row is never closed");
        fail<FileError>("'{}' holds no numbers outside its comments", remarks_.file());
    }
    for (auto row = rows_.begin();; ++row) {
        if (row->filled == 0 || (row->cells != last->cells && !lacks_row_names(*row, last.base() - 1)))
            continue;
        if (is_damaged(*row)) refuse_first_text(*row, "");
        if (!has_header()) take_header(row, last.base() - 1);
    }
}

void Heading::refuse_names(std::span<const std::string> columns) {
    for (auto row = rows_.begin(); row != rows_.end() && row->numbers <= row->words; ++row) {
        if (row->words != 0 && (!has_header() || row->filled > header_->filled))
            take_header(row, rows_.end());
    }
    if (!has_header())
        fail<FileError>("'{}' has no header with a column '{}'", remarks_.file(), excerpt(columns[0]));
    const std::vector<std::string>& names = remarks_.names;
    const auto absent = std::find_if(columns.begin(), columns.end() - 1, [&](const std::string& name) {
        return std::find(names.begin(), names.end(), name) == names.end();
    });
    const bool is_ascii = std::ranges::all_of(*absent, [](unsigned char c) { return c < 0x80; });
    remarks_.refuse({header_->line}, "no column is named '{}'; the names, nearest first, are {}{}",
                    excerpt(*absent), listed(nearest_first(*absent, names)),
                    is_ascii ? "" : "; the file must be saved as UTF-8 for such a name");
}

}  // namespace clave::detail
