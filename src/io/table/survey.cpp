// Tells titles, comments and the header from the data. A row is passed over only where it cannot be data.

#include "io/table/survey.hpp"

#include "core/text.hpp"
#include "io/table/sample.hpp"

#include <algorithm>
#include <optional>

namespace clave::detail {
namespace {

constexpr std::size_t least_sample = 128 << 10;
constexpr std::size_t most_sample = 8 << 20;

std::string name_in(const Cell& cell) {
    std::string name;
    for (std::size_t i = 0; i < cell.text.size(); ++i) {
        name += cell.text[i];
        if (cell.quoted && cell.text[i] == '"') ++i;
    }
    return name;
}

std::string listed(std::span<const std::string> names) {
    constexpr std::size_t most = 12;
    std::string text;
    for (const std::string& name : names.first(std::min(names.size(), most)))
        text += (text.empty() ? "" : ", ") + excerpt(name);
    return names.size() > most ? text + " ..." : text;
}

class Surveyor {
public:
    Surveyor(const Sample& sample, Remarks& remarks)
        : sample_(sample), rows_(sample.rows), remarks_(remarks) {}

    /// With no columns picked, data starts at the first row that has no text. False if there is none.
    bool find_data() {
        first_ = std::find_if(rows_.begin(), rows_.end(), [&](const SampleRow& row) {
            return row.is_numeric() && !numbers_its_columns(row);
        });
        if (first_ == rows_.end()) return false;
        for (auto row = rows_.begin(); row != first_; ++row) {
            if (is_heading(*row) && fits(*row) && (header_ == nullptr || row->filled > header_->filled))
                take_header(*row);
        }
        for (auto row = rows_.begin(); row != first_; ++row) check_title(row);
        if (header_ != nullptr && first_->cells > 1 && remarks_.names[0].empty())
            remarks_.warn({header_->line, 1},
                          "a column with no name, perhaps of row numbers, is read as data");
        if (header_ == nullptr) check_first_row();
        return true;
    }

    /// Data starts under the first row that has all the names. False if no row has.
    bool find_header(std::span<const std::string> columns) {
        for (auto row = rows_.begin(); row != rows_.end() && row->is_whole; ++row) {
            if (row->filled == 0 && !row->is_comment) continue;
            if (!pick(*row, columns)) continue;
            first_ =
                std::find_if(row + 1, rows_.end(), [](const SampleRow& each) { return each.filled != 0; });
            if (first_ == rows_.end()) return true;
            // A title may be one word that also names a column.
            if (first_->texts != 0 && first_->numbers == 0 && pick(*first_, columns)) continue;
            pick(*row, columns);
            if (is_heading(*first_) && !has_value(*first_)) {
                remarks_.warn({first_->line}, "a row of text under the header, perhaps of units, is skipped");
                first_ = std::find_if(first_ + 1, rows_.end(),
                                      [](const SampleRow& each) { return each.filled != 0; });
            }
            return true;
        }
        return false;
    }

    bool has_data() const { return first_ != rows_.end(); }
    const SampleRow& first_row() const { return *first_; }

    Survey result() {
        Survey survey{sample_.separator, Notation(sample_.separator), first_->line, width(), picked_};
        for (auto row = first_; row != rows_.end(); ++row) {
            if (row->numbers == 0) continue;
            const std::vector<Cell> cells = sample_.cells_of(*row);
            for (std::size_t i = 0; i < row->cells; ++i) {
                if (picked_.empty() || std::find(picked_.begin(), picked_.end(), i) != picked_.end())
                    survey.notation.learn(read_spelling(cells[i].text, sample_.separator), cells[i].quoted);
            }
        }
        return survey;
    }

    /// Says why `find_data` found none.
    [[noreturn]] void refuse_text() {
        const auto row = std::find_if(rows_.rbegin(), rows_.rend(), [](const SampleRow& each) {
            return each.is_whole && each.texts != 0 && each.texts + each.numbers > each.words;
        });
        if (row == rows_.rend()) fail<FileError>("'{}' holds no numbers", remarks_.file());
        first_ = row.base() - 1;
        for (auto each = rows_.begin(); each != rows_.end(); ++each) {
            if (each->filled == 0 || each->cells != row->cells) continue;
            if (is_heading(*each) && header_ == nullptr) take_header(*each);
            if (!is_heading(*each) && each->texts != 0) refuse_first_text(*each, "");
        }
        refuse_first_text(*row, "");
    }

    [[noreturn]] void refuse_names(std::span<const std::string> columns) {
        for (const SampleRow& row : rows_) {
            if (row.numbers > row.words) break;
            if (row.words != 0 && (header_ == nullptr || row.filled > header_->filled)) take_header(row);
        }
        if (header_ == nullptr) {
            fail<FileError>("'{}' has no header, so it has no column '{}'", remarks_.file(),
                            excerpt(columns[0]));
        }
        const std::vector<std::string>& names = remarks_.names;
        const auto absent = std::find_if(columns.begin(), columns.end() - 1, [&](const std::string& name) {
            return std::find(names.begin(), names.end(), name) == names.end();
        });
        remarks_.refuse({header_->line}, "no column is named '{}'; the names, nearest first, are {}",
                        excerpt(*absent), listed(nearest_first(*absent, names)));
    }

private:
    using RowAt = std::vector<SampleRow>::const_iterator;

    bool is_heading(const SampleRow& row) const {
        return (row.words != 0 && row.numbers == 0) || numbers_its_columns(row);
    }
    /// Whether a row has as many cells as the data, give or take empty ones at its end.
    bool fits(const SampleRow& row) const {
        return !first_->is_whole || (row.filled <= first_->cells && row.cells >= first_->filled);
    }
    bool has_value(const SampleRow& row) const {
        const std::vector<Cell> cells = sample_.cells_of(row);
        const auto kind = [&](std::size_t i) {
            return i < cells.size() ? read_spelling(cells[i].text, sample_.separator).kind
                                    : Spelling::Kind::empty;
        };
        const auto is = [&](Spelling::Kind wanted) {
            return std::any_of(picked_.begin(), picked_.end(),
                               [&](std::size_t i) { return kind(i) == wanted; });
        };
        return is(Spelling::Kind::missing) || !is(Spelling::Kind::text);
    }

    /// Whether the cells from `from` on are 0, 1, 2 ..., as pandas names columns that have no names.
    bool counts_up(const SampleRow& row, std::size_t from) const {
        if (row.numbers + from != row.cells) return false;
        const std::vector<Cell> cells = sample_.cells_of(row);
        for (std::size_t i = 0; i < row.cells; ++i) {
            if (cells[i].text != (i < from ? "" : std::to_string(i - from))) return false;
        }
        return true;
    }
    bool numbers_its_columns(const SampleRow& row) const {
        return &row == rows_.data() && rows_.size() > 1 && row.cells > 1 && counts_up(row, 1) &&
               rows_[1].text.starts_with(std::string{'0', sample_.separator});
    }

    void take_header(const SampleRow& row) {
        header_ = &row;
        remarks_.names.clear();
        for (const Cell& cell : sample_.cells_of(row)) remarks_.names.push_back(name_in(cell));
        while (!remarks_.names.empty() && remarks_.names.back().empty()) remarks_.names.pop_back();
    }

    bool pick(const SampleRow& row, std::span<const std::string> columns) {
        take_header(row);
        const std::vector<std::string>& names = remarks_.names;
        picked_.clear();
        for (const std::string& name : columns)
            picked_.push_back(
                static_cast<std::size_t>(std::find(names.begin(), names.end(), name) - names.begin()));
        // A row of data may hold the name too, as 3 or as a word beside numbers.
        const bool follows_data = std::any_of(rows_.data(), &row, [&](const SampleRow& each) {
            return each.numbers != 0 && each.cells == row.cells && row.numbers != 0;
        });
        if (follows_data || std::find(picked_.begin(), picked_.end(), names.size()) != picked_.end()) {
            header_ = nullptr;
            return false;
        }
        for (const std::size_t column : picked_) {
            if (std::count(names.begin(), names.end(), names[column]) > 1)
                remarks_.refuse({row.line, column + 1}, "several columns have this name");
        }
        return true;
    }

    [[noreturn]] void refuse_first_text(const SampleRow& row, std::string_view advice) const {
        const std::vector<Cell> cells = sample_.cells_of(row);
        const auto text = std::find_if(cells.begin(), cells.end(), [&](const Cell& cell) {
            return read_spelling(cell.text, sample_.separator).kind == Spelling::Kind::text;
        });
        const Place place{row.line, static_cast<std::uint64_t>(text - cells.begin()) + 1};
        if (text->unclosed) remarks_.refuse(place, "the quote that opens here is never closed");
        remarks_.refuse(place, "'{}' is not a number{}{}", excerpt(text->text), picking_advice(remarks_),
                        advice);
    }

    /// A row of text above the data must not be data that is damaged, or a header that the data belies.
    void check_title(RowAt row) {
        if (row->texts == 0 || (header_ != nullptr && &*row <= header_)) return;
        const std::string_view advice = "; if the line is a title, start it with #";
        if (!is_heading(*row)) {
            const bool is_data = fits(*row) || row->words == 0;
            if (header_ != nullptr || is_data) refuse_first_text(*row, advice);
            remarks_.warn({row->line}, "a line with both text and numbers is skipped as a title");
        } else if (header_ == nullptr && row + 1 == first_ && row->filled > 1 && sample_.separator != ' ') {
            remarks_.refuse({first_->line}, "the row has {} cells, but the header on line {} has {}{}",
                            first_->cells, row->line, row->filled, advice);
        }
    }

    /// Without a header, commas between digits may not be separators at all.
    void check_first_row() {
        if (first_->cells > 1 && first_ + 1 != rows_.end() && counts_up(*first_, 0) &&
            static_cast<std::size_t>(std::count(first_[1].text.begin(), first_[1].text.end(), '.')) >=
                first_->cells) {
            remarks_.warn({first_->line}, "the row 0, 1, 2 ... may be a header, and is read as data");
        }
        if (sample_.separator != ',') return;
        bool all_grouped = true;
        bool all_fractions = true;
        bool padded = false;
        for (auto row = first_; row != rows_.end(); ++row) {
            if (row->filled == 0) continue;
            const Spelling whole = read_spelling(trim(row->text), ',');
            if (!whole.is_number()) return;
            all_grouped = all_grouped && (whole.doubtful || whole.grouped);
            all_fractions = all_fractions && !whole.grouped;
            const std::size_t zero = row->text.find(",0");
            padded = padded ||
                     (zero != row->text.npos && zero + 2 < row->text.size() && is_digit(row->text[zero + 2]));
        }
        const bool under_name = first_ != rows_.begin() && first_[-1].cells == 1 && first_[-1].texts == 1;
        const bool is_tsv = extension_of(remarks_.file()) == ".tsv";
        if (!padded && !(all_grouped && first_->cells == 2) &&
            !((under_name || is_tsv) && (all_fractions || all_grouped)))
            return;
        const auto row =
            std::find_if(first_, rows_.end(), [](const SampleRow& each) { return each.filled > 1; });
        if (row == rows_.end()) return;
        remarks_.refuse(
            {row->line, 1},
            "'{}' is ambiguous: the comma may part columns, mark decimals or group thousands; name each "
            "column in a header, end each line with ; for decimal commas, or save without thousands "
            "separators",
            excerpt(trim(row->text)));
    }

    /// A separator at the end of each row does not make a column, unless the header names one there.
    std::size_t width() const {
        if (!first_->is_whole) return remarks_.names.size();
        std::size_t filled = std::max(remarks_.names.size(), first_->filled);
        if (header_ != nullptr && header_->cells < filled) return remarks_.names.size();
        for (auto row = first_; row != rows_.end(); ++row)
            filled = std::max(filled, std::min(row->filled, first_->cells));
        return filled;
    }

    const Sample& sample_;
    const std::vector<SampleRow>& rows_;
    Remarks& remarks_;
    RowAt first_ = rows_.end();
    const SampleRow* header_ = nullptr;
    std::vector<std::size_t> picked_;
};

/// Takes the `sep=;` with which Excel lets a file name its separator.
char take_separator_line(std::string_view& text) {
    std::string_view rest = text;
    const std::string_view line = take_line(rest);
    if (lower_case(line.substr(0, 4)) != "sep=" || line.size() < 6 || !is_line_end(line[5])) return 0;
    if (std::string_view(",;\t| ").find(line[4]) == std::string_view::npos) return 0;
    text = rest;
    return line[4];
}

}  // namespace

Survey survey_table(TextInput& input, std::span<const std::string> columns, bool joined, Remarks& remarks) {
    const std::string_view start = trim(input.unread.substr(0, 1024));
    if (lower_case(start.substr(0, 16)).find("%matrixmarket") != std::string::npos)
        fail<FileError>("cannot load '{}': it is a Matrix Market file, so its name must end in .mtx",
                        input.name());
    if (start.find('\0') != start.npos && !is_padding(start.substr(start.find('\0'))))
        fail<FileError>("cannot load '{}': it holds zero bytes, so it is binary or UTF-16, not UTF-8 text",
                        input.name());
    std::vector<std::string> parts;
    if (joined) {
        for (const std::string_view part : split(columns[0], ",")) parts.emplace_back(trim(part));
    }

    const char given = take_separator_line(input.unread);
    for (std::size_t bytes = least_sample;; bytes *= 8) {
        input.require(bytes);
        const bool ended = input.unread.size() <= bytes;
        const Sample sample(input.unread.substr(0, bytes), given != 0 ? 2 : 1, ended, given);
        Surveyor surveyor(sample, remarks);
        const bool found = columns.empty() ? surveyor.find_data()
                                           : surveyor.find_header(columns) ||
                                                 (!parts.empty() && surveyor.find_header(parts));
        if (found && surveyor.has_data()) {
            input.unread = {surveyor.first_row().text.begin(), input.unread.end()};
            return surveyor.result();
        }
        const auto mixed = std::count_if(sample.rows.begin(), sample.rows.end(),
                                         [](const SampleRow& row) { return row.numbers != 0; });
        if (!ended && mixed < 100 && bytes < most_sample) continue;
        if (!ended && mixed == 0)
            fail<FileError>("'{}' has no numbers in its first {}", input.name(), size_text(most_sample));
        if (!found && !columns.empty()) surveyor.refuse_names(parts.empty() ? columns : parts);
        surveyor.refuse_text();
    }
}

std::string picking_advice(const Remarks& remarks) {
    if (remarks.names.size() < 2) return {};
    return fmt::format("; pick the columns of numbers, as in {}:{}, from {}",
                       remarks.file() == "standard input" ? "-" : remarks.file(),
                       excerpt(remarks.names.back()), listed(remarks.names));
}

}  // namespace clave::detail
