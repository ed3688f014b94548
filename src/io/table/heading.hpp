#pragma once

#include "io/table/remarks.hpp"
#include "io/table/sample.hpp"
#include "io/text_input.hpp"

namespace clave::detail {

/// Tells titles, comments and the header from the data. Only a row that cannot be data is passed over; the
/// reader meets, and refuses, any other.
class Heading {
public:
    /// Fills in the survey's names and picked columns.
    Heading(const Sample& sample, Survey& survey, const Remarks& remarks)
        : sample_(sample), rows_(sample.rows), survey_(survey), remarks_(remarks) {}

    /// With no columns picked, data starts at the first row that has no text. False if there is none.
    bool find_data();
    /// Failing that, at a row whose text shows best why the table cannot be read.
    bool find_damaged_data();
    /// Data starts under the row that has all the names. False if no row has.
    bool find_header(std::span<const std::string> columns);
    [[noreturn]] void refuse_names(std::span<const std::string> columns);

    /// The first row that is surely data, which may be the end.
    RowAt first() const { return first_; }
    /// Where reading starts.
    RowAt start() const;
    /// 0 if neither a header nor a whole row shows it.
    std::size_t width() const;

private:
    bool has_header() const { return header_ != rows_.end(); }
    RowAt filled_from(RowAt row) const;
    bool fits(const SampleRow& row) const;
    bool lacks_row_names(const SampleRow& row, RowAt data) const;
    std::vector<std::string> names_in(RowAt row, RowAt data) const;
    void choose_header();
    bool has_picked_value(const SampleRow& row) const;

    const Sample& sample_;
    const std::vector<SampleRow>& rows_;
    Survey& survey_;
    const Remarks& remarks_;
    bool is_given_ = remarks_.options.header.has_value();
    RowAt first_ = rows_.end();
    RowAt header_ = rows_.end();
};

/// Leaves `input` where reading starts. With `joined`, the one name of a column may be several, between
/// commas.
Survey survey_table(TextInput& input, const LoadOptions& options, bool joined);

}  // namespace clave::detail
