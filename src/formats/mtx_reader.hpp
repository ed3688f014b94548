#pragma once

#include "core/fail.hpp"
#include "formats/text_input.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace clave::detail {

/// Reads a Matrix Market file entry by entry, through a small buffer. Each failure is a `FileError` that
/// names the file and the line.
class MtxReader {
public:
    enum class Field : std::uint8_t { real, integer, natural, pattern, complex };

    /// The format has no vectors, and holds each as one column. This comment marks a column that is none.
    static constexpr std::string_view matrix_comment = "% rank 2";

    /// Indices count from 0.
    struct Entry {
        std::uint64_t row = 0;
        std::uint64_t column = 0;
        double value = 1;
        std::int64_t whole = 0;  ///< the exact value, in a file of integers; the bits of an unsigned one
        double imaginary = 0;
    };

    /// Reads the header, and refuses counts that the rest of the file is too short for.
    MtxReader(const std::string& path, const LoadOptions& options);

    bool is_coordinate() const { return coordinate_; }
    Field field() const { return field_; }
    const Shape& shape() const { return shape_; }
    bool is_vector() const { return shape_[1] == 1 && !is_marked_matrix_; }
    /// How many entries `next` gives, at most.
    std::uint64_t most_entries() const { return symmetry_ == Symmetry::general ? count_ : 2 * count_; }

    /// Also gives the entries that symmetry implies. Nothing at the end, once it has checked that no more
    /// follow.
    std::optional<Entry> next();

    /// Fails at the line that was read last.
    template <class... Args>
    [[noreturn]] void refuse(fmt::format_string<Args...> message, Args&&... args) const {
        fail<FileError>("{}:{}: {}", input_.name(), line_, fmt::format(message, std::forward<Args>(args)...));
    }

private:
    enum class Symmetry : std::uint8_t { general, symmetric, skew, hermitian };

    bool read_line();
    /// Reads on to a line that is neither blank nor a comment.
    bool read_record();
    void read_banner();
    void read_sizes();
    std::uint64_t to_count(std::string_view word, std::string_view what) const;
    std::uint64_t to_index(std::string_view word, int axis) const;
    double to_real(std::string_view word) const;
    void read_value(std::string_view word, Entry& entry) const;
    /// How many words an entry has, after its row and column.
    std::size_t value_words() const;
    void mirror(const Entry& entry);

    TextInput input_;
    std::vector<std::string_view> words_;  ///< of the last line
    std::uint64_t line_ = 0;

    bool coordinate_ = false;
    bool is_marked_matrix_ = false;
    Field field_ = Field::real;
    Symmetry symmetry_ = Symmetry::general;
    Shape shape_;
    std::uint64_t count_ = 0;

    std::uint64_t taken_ = 0;
    Entry place_;  ///< of the next value of an array
    std::optional<Entry> mirrored_;
    std::optional<bool> stores_lower_;
};

}  // namespace clave::detail
