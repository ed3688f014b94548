#include "io/table/heading.hpp"

#include "core/text.hpp"

#include <algorithm>

namespace clave::detail {
namespace {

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

}  // namespace

RowAt Heading::filled_from(RowAt row) const {
    return std::find_if(row, rows_.end(), [](const SampleRow& each) { return each.filled != 0; });
}

/// Whether a row has as many cells as the data, give or take empty ones at its end.
bool Heading::fits(const SampleRow& row) const {
    return !first_->is_whole || (row.filled <= first_->cells && row.cells >= first_->filled);
}

/// R gives the column of row names no cell in the header. It quotes them, or else they count from 1.
bool Heading::lacks_row_names(const SampleRow& row, RowAt data) const {
    if (data == rows_.end() || row.filled + 1 != data->filled || row.filled != row.cells) return false;
    const auto starts = [&](RowAt each, std::string_view text) {
        return each != rows_.end() && each->text.starts_with(text);
    };
    // One name may be a title, over rows that quote every cell or none.
    if (row.filled < 2)
        return row.text.starts_with('"') && starts(data, "\"") && !trim(data->text).ends_with('"');
    return (row.text.starts_with('"') && starts(data, "\"")) ||
           (starts(data, "1\t") && starts(data + 1, "2\t"));
}

/// A comment has names only if it can be cut into as many as the data has cells.
std::vector<std::string> Heading::names_in(RowAt row, RowAt data) const {
    const Dialect& dialect = sample_.dialect;
    std::vector<std::string> names = names_of(cells_in(row->text, dialect));
    if (lacks_row_names(*row, data)) names.emplace(names.begin());
    if (!row->is_comment) return names;
    std::string_view bare = trim(row->text).substr(dialect.comment.size());
    bare.remove_prefix(std::min(bare.find_first_not_of("#%/ \t"), bare.size()));
    for (auto& each : {names_of(cells_in(bare, dialect)), names, names_of(cells_in(bare, {' '}))}) {
        if (data == rows_.end()) break;
        if (!data->is_whole || (each.size() >= data->filled && each.size() <= data->cells)) return each;
    }
    return {};
}

void Heading::choose_header() {
    const bool is_spaced = sample_.dialect.separator == ' ';
    for (auto row = rows_.begin(); row != first_; ++row) {
        if (row->filled == 0 || !(is_given_ || row->is_heading())) continue;
        // Names right above rows of another width are a header that the data belies, unless they are prose.
        const bool is_indexed = row->filled + 1 == first_->filled && trim(first_->text).starts_with("0 ");
        const bool is_prose = is_spaced ? !is_indexed : row->has(", ") && !first_->has(", ");
        const bool is_belied =
            !is_given_ && !has_header() && row + 1 == first_ && row->filled > 1 && !is_prose;
        if (fits(*row) || lacks_row_names(*row, first_) || is_belied) header_ = row;
    }
    if (!has_header()) return;
    // If a row further up names every column too, those under it may be units, or data that is damaged.
    for (auto row = header_; row != rows_.begin() && (--row)->filled != 0;) {
        const bool is_title = (first_->filled == 1 && trim(row->text).find(' ') != std::string_view::npos) ||
                              (is_spaced ? row->has(": ") : row->has(", ") && !header_->has(", "));
        if (row->is_heading() && fits(*row) && row->filled >= first_->filled && !is_title) header_ = row;
    }
    survey_.names = names_in(header_, first_);
}

bool Heading::find_data() {
    for (first_ = filled_from(sample_.body()); first_ != rows_.end(); first_ = filled_from(first_ + 1)) {
        const auto next = filled_from(first_ + 1);
        // A title may be a year.
        const bool is_title = first_ == rows_.begin() && first_->filled == 1 && next != rows_.end() &&
                              next->is_heading() && next->filled > 1;
        if (!is_given_ && (!first_->is_numeric() || is_title)) continue;
        choose_header();
        return true;
    }
    return false;
}

bool Heading::find_damaged_data() {
    const auto numbered = [](const SampleRow& row) { return row.numbers != 0; };
    const auto later = std::find_if(rows_.begin() + std::ssize(rows_) / 2, rows_.end(), numbered);
    first_ = std::ranges::find_if(rows_, [&](const SampleRow& row) {
        return row.filled != 0 && !row.is_heading() && (later == rows_.end() || row.cells == later->cells);
    });
    if (first_ != rows_.end()) choose_header();
    return first_ != rows_.end();
}

bool Heading::has_picked_value(const SampleRow& row) const {
    const std::vector<Cell> cells = cells_in(row.text, sample_.dialect);
    return !row.is_comment && std::ranges::any_of(survey_.picked, [&](std::size_t column) {
        return column < cells.size() && read_spelling(cells[column].text, sample_.dialect).is_value();
    });
}

// A title or a comment may hold the names too, so the last row that does before any value is the header.
bool Heading::find_header(std::span<const std::string> columns) {
    std::vector<bool> widths_with_numbers;
    const auto end = is_given_ ? sample_.body() : rows_.end();
    auto data = rows_.begin();
    for (auto row = rows_.begin(); row != end && row->is_whole; ++row) {
        if (row->filled == 0 && (!row->is_comment || (has_header() && !header_->is_comment))) continue;
        if (data <= row) data = filled_from(row + 1);
        std::vector<std::string> names = names_in(row, data);
        std::vector<std::size_t> found;
        for (const std::string& name : columns)
            found.push_back(std::find(names.begin(), names.end(), name) - names.begin());
        // A row of data may hold a name too, as 3 or as a word beside numbers.
        widths_with_numbers.resize(std::max(widths_with_numbers.size(), row->cells + 1));
        const bool is_data =
            !is_given_ && row->numbers != 0 && (has_header() || widths_with_numbers[row->cells]);
        if (row->numbers != 0) widths_with_numbers[row->cells] = true;
        if (!is_data && std::find(found.begin(), found.end(), names.size()) == found.end()) {
            header_ = row;
            survey_.names = std::move(names);
            survey_.picked = found;
        } else if (has_header() && (is_data || has_picked_value(*row))) {
            break;
        }
    }
    if (!has_header()) return false;
    for (const std::size_t column : survey_.picked) {
        if (std::ranges::count(survey_.names, survey_.names[column]) > 1)
            remarks_.refuse({header_->line, column + 1}, "several columns have this name");
    }
    first_ = std::find_if(start(), rows_.end(), [&](const SampleRow& row) { return has_picked_value(row); });
    if (is_given_ || first_ == rows_.end()) first_ = filled_from(start());
    return true;
}

RowAt Heading::start() const {
    if (is_given_) return sample_.body();
    if (has_header()) return header_ + 1;
    return std::find_if(rows_.begin(), first_, [&](const SampleRow& row) {
        const bool is_prose = row.words > row.numbers || (row.words == row.numbers && row.starts_with_word);
        return row.filled != 0 && (fits(row) || !is_prose);
    });
}

// A separator at the end of each row does not make a column, unless the header names one there.
std::size_t Heading::width() const {
    const std::size_t named = survey_.names.size();
    if (first_ == rows_.end() || !first_->is_whole) return named;
    if (has_header() && std::max(header_->cells, named) < first_->filled) return named;
    std::size_t filled = std::max(named, first_->filled);
    for (auto row = first_; row != rows_.end(); ++row)
        filled = std::max(filled, std::min(row->filled, first_->cells));
    return filled;
}

void Heading::refuse_names(std::span<const std::string> columns) {
    for (auto row = rows_.begin(); row != rows_.end() && row->numbers <= row->words; ++row) {
        if (row->words != 0 && (!has_header() || row->filled > header_->filled)) header_ = row;
    }
    if (!has_header() || (is_given_ && header_ >= sample_.body()))
        fail<FileError>("'{}' has no header with a column '{}'", remarks_.file, legible(columns[0]));
    const std::vector<std::string> names = names_in(header_, rows_.end());
    const auto absent = std::find_if(columns.begin(), columns.end() - 1, [&](const std::string& name) {
        return std::ranges::count(names, name) == 0;
    });
    remarks_.refuse({header_->line}, "no column is named '{}'; the names, nearest first, are {}{}",
                    legible(*absent), listed(nearest_first(*absent, names)),
                    encoding_advice(remarks_.options, header_->text));
}

}  // namespace clave::detail
