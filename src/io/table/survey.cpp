#include "io/table/survey.hpp"

#include "core/text.hpp"
#include "io/table/heading.hpp"

#include <algorithm>

namespace clave::detail {
namespace {

constexpr std::size_t least_sample = 128 << 10;
constexpr std::size_t most_sample = 8 << 20;

/// Without a header, what parts the cells may instead lie within one number on each line.
void check_separator(const Sample& sample, Heading::RowAt first, Remarks& remarks) {
    if (sample.separator != ',' && sample.separator != ' ') return;
    bool all_grouped = true;
    bool all_fractions = true;
    bool padded = false;
    auto parted = sample.rows.end();
    for (auto row = first; row != sample.rows.end(); ++row) {
        if (row->filled == 0) continue;
        const Spelling whole = read_spelling(trim(row->text), ';');
        if (!whole.is_number()) return;
        if (row->filled > 1 && parted == sample.rows.end()) parted = row;
        all_grouped = all_grouped && (whole.doubtful || whole.grouped);
        all_fractions = all_fractions && !whole.grouped;
        const std::string_view after = row->text.substr(std::min(row->text.find(",0"), row->text.size()));
        padded = padded || (after.size() > 2 && is_digit(after[2]));
    }
    if (parted == sample.rows.end()) return;
    const auto above = std::find_if(std::reverse_iterator(first), sample.rows.rend(),
                                    [](const SampleRow& row) { return row.filled != 0; });
    const bool may_be_one = all_fractions || all_grouped;
    const bool has_one_name = may_be_one && above != sample.rows.rend() && above->cells == 1;
    const bool is_declared = may_be_one && extension_of(remarks.file()) == ".tsv";
    if (padded || (all_grouped && first->cells == 2) || is_declared ||
        (has_one_name && above.base() == first)) {
        remarks.refuse({parted->line, 1},
                       "'{}' is ambiguous: it may be several cells, or one with a decimal comma or thousands "
                       "separators; name "
                       "each column in a header, or end each line with ; if there is only one",
                       excerpt(trim(parted->text)));
    }
    if (has_one_name)
        remarks.warn({parted->line},
                     "this is read as several cells; if it is one number, end each line with ;");
}

/// Columns that are not picked only tell of a decimal comma, since text such as a version has points too.
Notation notation_of(const Sample& sample, const Heading& heading) {
    Notation notation(sample.separator);
    Notation others(sample.separator);
    const std::vector<std::size_t>& picked = heading.picked();
    for (auto row = heading.first(); row != sample.rows.end(); ++row) {
        if (row->numbers == 0) continue;
        const std::vector<Cell> cells = cells_in(row->text, sample.separator);
        for (std::size_t i = 0; i < row->cells; ++i) {
            const bool is_read = picked.empty() || std::find(picked.begin(), picked.end(), i) != picked.end();
            (is_read ? notation : others)
                .learn(read_spelling(cells[i].text, sample.separator), cells[i].quoted);
        }
    }
    return notation.mark() == 0 && others.mark() == ',' ? others : notation;
}

/// Takes the `sep=;` with which Excel lets a file name its separator.
char take_separator_line(std::string_view& text) {
    std::string_view rest = text;
    const std::string_view line = take_line(rest);
    if (lower_case(line.substr(0, 4)) != "sep=" || line.size() < 6 || !is_line_end(line[5])) return 0;
    if (std::string_view(",;\t| ").find(line[4]) == std::string_view::npos) return 0;
    text = rest;
    return line[4];
}

void require_table_text(const TextInput& input) {
    const std::string_view start = trim(input.unread.substr(0, 1024));
    if (lower_case(start.substr(0, 16)).find("%matrixmarket") != std::string::npos)
        fail<FileError>("cannot load '{}': it is a Matrix Market file, so its name must end in .mtx",
                        input.name());
    if (start.find('\0') != start.npos && !is_padding(start.substr(start.find('\0'))))
        fail<FileError>("cannot load '{}': it holds zero bytes, so it is binary or UTF-16, not UTF-8 text",
                        input.name());
}

Survey conclude(const Sample& sample, const Heading& heading, TextInput& input, Remarks& remarks) {
    const auto first = heading.first();
    if (!heading.has_header()) {
        check_separator(sample, first, remarks);
        const bool fractions_follow = first + 1 != sample.rows.end() &&
                                      std::ranges::count(first[1].text, '.') > (first->cells == 2 ? 1 : 0);
        if (first->cells > 1 && fractions_follow && sample.counts_up(*first, 0))
            remarks.warn({first->line}, "the row 0, 1, 2 ... may be a header, and is read as data");
    }
    input.unread = {heading.start()->text.begin(), input.unread.end()};
    return {sample.separator, notation_of(sample, heading), heading.start()->line, heading.width(),
            heading.picked()};
}

}  // namespace

Survey survey_table(TextInput& input, std::span<const std::string> columns, bool joined, Remarks& remarks) {
    require_table_text(input);
    std::vector<std::string> parts;
    if (joined) {
        for (const std::string_view part : split(columns[0], ",")) parts.emplace_back(trim(part));
    }
    const char given = take_separator_line(input.unread);
    for (std::size_t bytes = least_sample;; bytes *= 8) {
        input.require(bytes);
        const bool ended = input.unread.size() <= bytes;
        const Sample sample(input.unread.substr(0, bytes), given != 0 ? 2 : 1, ended, given);
        remarks = Remarks(input.name());
        Heading heading(sample, remarks);
        const bool found =
            columns.empty() ? heading.find_data()
                            : heading.find_header(columns) || (!parts.empty() && heading.find_header(parts));
        if (found && heading.first() != sample.rows.end()) return conclude(sample, heading, input, remarks);

        const auto mixed =
            std::ranges::count_if(sample.rows, [](const SampleRow& row) { return row.numbers != 0; });
        if (!ended && mixed < 100 && bytes < most_sample) continue;
        if (!found && !columns.empty()) heading.refuse_names(parts.empty() ? columns : parts);
        if (!ended && mixed == 0)
            fail<FileError>("'{}' has no numbers in its first {}", input.name(), size_text(most_sample));
        heading.refuse_text();
    }
}

}  // namespace clave::detail
