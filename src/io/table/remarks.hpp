#pragma once

#include <clave/observer.hpp>

#include "core/fail.hpp"

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace clave::detail {

/// Both count from 1. Column 0 is the whole line.
struct Place {
    std::uint64_t line = 0;
    std::uint64_t column = 0;
};

/// A table's errors and warnings, each at its place.
class Remarks {
public:
    explicit Remarks(std::string file) : file_(std::move(file)) {}

    const std::string& file() const { return file_; }

    template <class... Args>
    [[noreturn]] void refuse(Place place, fmt::format_string<Args...> message, Args&&... args) const {
        fail<FileError>("{}: {}", where(place), fmt::format(message, std::forward<Args>(args)...));
    }

    /// Counts one more case of a message, which is a literal, and keeps the first one's place.
    void warn(Place place, std::string_view message);
    /// Passes on the warnings, once the table is known to be good.
    void send(Observer* observer) const;

    /// How to pick columns, for a message about a cell of text.
    std::string picking_advice(Place text) const;

    std::vector<std::string> names;  ///< of the columns, where there is a header
    std::size_t numeric_column = 0;  ///< one that the advice may name

private:
    struct Warning {
        std::string_view message;
        Place first;
        std::uint64_t count = 1;
    };

    std::string where(Place place) const;

    std::string file_;
    std::vector<Warning> warnings_;
};

/// The first few names, between commas.
std::string listed(std::span<const std::string> names);

}  // namespace clave::detail
