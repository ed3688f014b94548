#pragma once

#include "core/fail.hpp"
#include "io/advice.hpp"
#include "io/table/spelling.hpp"

#include <string>
#include <vector>

namespace clave::detail {

/// Both count from 1. Column 0 is the whole line.
struct Place {
    std::uint64_t line = 0;
    std::uint64_t column = 0;
};

/// What a table's options and first rows show. The reader holds every later row to it.
struct Survey {
    Dialect dialect;
    Notation notation;
    std::vector<std::string> names;   ///< of the columns, where there is a header
    std::vector<std::size_t> picked;  ///< the columns asked for, counted from 0
    std::size_t width = 0;            ///< 0 if the first row is too long to have been seen whole
    std::uint64_t line = 0;           ///< where reading starts
    std::uint64_t data_line = 0;      ///< of the first row that is surely data
};

/// Refuses a table with the place, the cause, and the option that settles it if there is one.
struct Remarks {
    std::string where(Place place) const;
    template <class... Args>
    [[noreturn]] void refuse(Place place, fmt::format_string<Args...> message, Args&&... args) const {
        fail<FileError>("{}: {}", where(place), fmt::format(message, std::forward<Args>(args)...));
    }
    [[noreturn]] void refuse_quote(Place place) const;
    /// These two take the row's text, and whether it is the first to be read.
    [[noreturn]] void refuse_text(Place place, std::string_view cell, std::string_view row,
                                  bool is_first) const;
    [[noreturn]] void refuse_width(std::uint64_t line, std::size_t cells, std::string_view row,
                                   bool is_first) const;
    [[noreturn]] void refuse_mark(Place place, std::string_view cell, bool is_doubtful) const;
    /// Refuse a comment that could be data, and data that could be a total of the other rows.
    void check_comment(std::uint64_t line, std::string_view comment) const;
    void check_label(std::uint64_t line, std::string_view row) const;

    std::string option(std::string_view name, const auto& value) const {
        return spell_option(options, name, fmt::format("{}", value));
    }
    /// Each is empty where it does not apply.
    std::string picking_advice(std::size_t column) const;
    std::string skipping_advice(std::uint64_t line, std::string_view row, bool is_first) const;

    const LoadOptions& options;
    const std::string& file;
    const Survey& survey;
};

}  // namespace clave::detail
