#pragma once

// What one cell may mean, and how a table's other cells settle it.

#include "formats/table/cells.hpp"

#include <cstdint>
#include <string_view>

namespace clave::detail {

struct Spelling {
    enum class Kind : std::uint8_t { missing, whole, real, too_large, text };

    Kind kind = Kind::text;
    double value = 0;
    std::uint64_t magnitude = 0;  ///< of a whole number, whose sign is that of `value`
    bool rounded = false;         ///< written as an integer, whose digits `value` has lost
    char mark = 0;                ///< the decimal mark that it has, or that its groups rule in
    bool grouped = false;         ///< it has thousands separators
    bool doubtful = false;        ///< such as 1,234, whose mark `value` takes as decimal

    bool is_number() const { return kind == Kind::whole || kind == Kind::real || kind == Kind::too_large; }
    bool is_value() const { return is_number() || kind == Kind::missing; }
};

Spelling read_spelling(std::string_view cell, const Dialect& dialect);

/// A table has one decimal mark.
class Notation {
public:
    Notation() = default;
    /// `given` is the mark, or 0.
    Notation(char separator, char given) : separator_(separator), mark_(given) {}

    /// Takes what a cell proves, ahead of reading.
    void learn(const Spelling& spelling, bool quoted);
    /// Settles a doubtful cell, and gives false for one that disagrees with the table's mark.
    bool settle(Spelling& spelling, bool quoted);

    /// The mark that needs no further thought, or 0.
    char plain_mark() const { return proved_ ? mark_ : '\0'; }
    char mark() const { return mark_; }
    /// Whether doubtful cells were read as fractions with nothing to show that they are.
    bool is_guess() const { return mark_ != 0 && !proved_; }

private:
    char separator_ = 0;
    char mark_ = 0;
    bool proved_ = mark_ != 0;
    bool grouped_ = proved_;  ///< the other mark is known to group thousands
};

}  // namespace clave::detail
