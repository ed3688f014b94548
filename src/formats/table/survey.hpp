#pragma once

#include "core/fail.hpp"
#include "formats/advice.hpp"
#include "formats/table/spelling.hpp"
#include "formats/text_input.hpp"

#include <string>
#include <vector>

namespace clave::detail {

/// Both count from 1. Column 0 is the whole line.
struct TextPlace {
    std::uint64_t line = 0;
    std::uint64_t column = 0;
};

/// What a table's options and first rows show. The reader holds every later row to it, and a refusal gives
/// the place, the cause, and the option that settles it if there is one.
struct Survey {
    const LoadOptions& options;
    const std::string& file;
    Dialect dialect;
    Notation notation{};
    std::vector<std::string> names{};   ///< of the columns, where there is a header
    std::vector<std::size_t> picked{};  ///< the columns asked for, counted from 0
    std::size_t width = 0;              ///< 0 if the first row is too long to have been seen whole
    std::uint64_t start_line = 0;       ///< where reading starts
    std::uint64_t data_line = 0;        ///< of the first row that is surely data

    std::string where(TextPlace place) const;
    std::string option(std::string_view name, const auto& value) const {
        return spell_option(options, name, fmt::format("{}", value));
    }
    /// Empty if this column has no name to be picked by.
    std::string picking_advice(std::size_t column) const;

    template <class... Args>
    [[noreturn]] void refuse(TextPlace place, fmt::format_string<Args...> message, Args&&... args) const {
        fail<FileError>("{}: {}", where(place), fmt::format(message, std::forward<Args>(args)...));
    }
    [[noreturn]] void refuse_quote(TextPlace place) const;
    [[noreturn]] void refuse_text(TextPlace place, std::string_view cell, std::string_view row) const;
    [[noreturn]] void refuse_width(std::uint64_t line, std::size_t cells, std::string_view row) const;
    [[noreturn]] void refuse_doubtful(TextPlace place, std::string_view cell) const;
    /// Refuse a comment that could be data, and data that could be a total of the other rows.
    void check_comment(std::uint64_t line, std::string_view comment) const;
    void check_label(std::uint64_t line, std::string_view row) const;
};

/// Leaves `input` where reading starts. `joined` is as for `load_table`.
Survey survey_table(TextInput& input, const LoadOptions& options, bool joined);

}  // namespace clave::detail
