#pragma once

#include "io/table/remarks.hpp"
#include "io/table/sample.hpp"

#include <span>
#include <string>
#include <vector>

namespace clave::detail {

/// Tells titles, comments and the header from the data. A row is passed over in silence only where it cannot
/// be data.
class Heading {
public:
    using RowAt = std::vector<SampleRow>::const_iterator;

    Heading(const Sample& sample, Remarks& remarks)
        : sample_(sample), rows_(sample.rows), remarks_(remarks) {}

    /// With no columns picked, data starts at the first row that has no text. False if there is none.
    bool find_data();
    /// Data starts under the row that has all the names. False if no row has.
    bool find_header(std::span<const std::string> columns);
    /// These say why those two failed.
    [[noreturn]] void refuse_text();
    [[noreturn]] void refuse_names(std::span<const std::string> columns);

    /// The first row of data, which may be the end.
    RowAt first() const { return first_; }
    /// Where reading starts: under a header, the empty rows and comments before `first` may be missing
    /// values.
    RowAt start() const;
    bool has_header() const { return header_ != rows_.end(); }
    /// 0 if neither a header nor a whole row shows it.
    std::size_t width() const;
    const std::vector<std::size_t>& picked() const { return picked_; }

private:
    RowAt next_filled(RowAt row) const;
    bool is_heading(const SampleRow& row) const;
    bool fits(const SampleRow& row) const;
    bool lacks_row_names(const SampleRow& row, RowAt data) const;
    std::vector<std::string> names_in(RowAt row, RowAt data) const;
    void take_header(RowAt row, RowAt data);
    void choose_header();
    void check_title(RowAt row);
    /// What the picked cells of a row are.
    std::vector<Cell> picked_cells(const SampleRow& row) const;
    [[noreturn]] void refuse_first_text(const SampleRow& row, std::string_view advice);

    const Sample& sample_;
    const std::vector<SampleRow>& rows_;
    Remarks& remarks_;
    RowAt first_ = rows_.end();
    RowAt header_ = rows_.end();
    std::vector<std::size_t> picked_;
};

}  // namespace clave::detail
