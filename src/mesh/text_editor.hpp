#pragma once

#include "core/file.hpp"
#include "formats/words.hpp"
#include "mesh/stored_number.hpp"
#include "mesh/transform.hpp"

#include <array>
#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

namespace clave::detail {

/// A number in a text.
struct TextNumber {
    std::string_view word;
    double value = 0;
    ScalarType type = ScalarType::float64;  ///< limits the range of the result, but not a float's digits
    std::string_view place = word;          ///< the word that it replaces
};
using TextVector = std::array<TextNumber, 3>;

/// Copies a text file with some words changed, and every other byte as it was. A format's reader goes through
/// `text()` once, and names the words of each record in any order. A number that keeps its value keeps its
/// spelling.
class TextEditor {
public:
    TextEditor(const MeshTransform& transform, InputFile& input, const std::string& output);

    std::string_view text() const { return text_; }
    /// `file:line` of a word of the text.
    std::string place_of(std::string_view word) const;

    void transform_vector(Attribute attribute, const TextVector& coordinates);
    /// `with` is another word of the text.
    void replace(std::string_view word, std::string_view with);
    void replace_with_new(std::string_view word, std::string with);
    /// Makes the corners, of so many words each, run the other way.
    void reverse_corners(std::span<const std::string_view> words, std::size_t per_corner = 1);

    /// Says that later changes lie further on, so that those so far may be written.
    void end_record();
    void commit();

private:
    struct Edit {
        std::string_view word;
        std::string_view with;
        const VertexBatch* batch = nullptr;  ///< holds the number that `with` spells, if it is a coordinate
        std::uint32_t index = 0;
        ScalarType type = ScalarType::float64;
    };

    void append_result(const Edit& edit);
    void flush();

    const MeshTransform& transform_;
    std::string path_;
    std::string text_;
    OutputFile file_;
    std::size_t copied_ = 0;
    std::vector<Edit> edits_;
    std::deque<std::string> new_words_;
    VertexBatch points_;
    VertexBatch normals_;
    std::string pending_;
};

}  // namespace clave::detail
