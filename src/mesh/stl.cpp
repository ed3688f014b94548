// Transforms an STL mesh, in text or binary.

#include "core/fail.hpp"
#include "core/message.hpp"
#include "core/text.hpp"
#include "mesh/block_stream.hpp"
#include "mesh/text_editor.hpp"
#include "mesh/transform.hpp"

#include <algorithm>

namespace clave::detail {
namespace {

// A binary file is 80 free bytes and a count, then a normal, three corners and two free bytes a triangle.
constexpr std::size_t count_offset = 80;
constexpr std::size_t header_size = 84;
constexpr std::size_t vector_size = 12;
constexpr std::size_t triangle_size = 50;

void describe_triangles(Block& block, bool mirrors) {
    const std::size_t count = block.bytes.size() / triangle_size;
    for (std::size_t at = 0; at < 4 * vector_size; at += vector_size) {
        constexpr ScalarType type = ScalarType::float32;
        (at == 0 ? block.normals : block.points)
            .push_back({{at, at + 4, at + 8}, {type, type, type}, triangle_size, count});
    }
    if (mirrors) reverse_corners(&block.bytes[vector_size], 3, vector_size, triangle_size, count);
}

void transform_binary(const MeshTransform& transform, const InputFile& input, std::uint64_t count,
                      const std::string& output) {
    const std::uint64_t end = header_size + count * triangle_size;
    if (end > input.size()) {
        fail<FileError>(
            "'{}' is truncated, or is not STL: byte {} claims {} triangles, which need {} bytes, "
            "but the file has {}",
            input.path(), count_offset, count, end, input.size());
    }
    stream_blocks(transform, input, output, 3 * count, [&](Block& block) {
        if (block.offset == 0) {
            fill_block(input, block, header_size);
        } else if (block.offset < end) {
            fill_block(
                input, block,
                std::min<std::uint64_t>(block_bytes / triangle_size * triangle_size, end - block.offset));
            describe_triangles(block, transform.mirrors());
        } else {
            // Some writers leave the count at zero, and their triangles must not stay behind in silence.
            fill_block(input, block, block_bytes);
            if (input.size() - end >= triangle_size &&
                !is_padding({block.bytes.data(), block.bytes.size()})) {
                fail<FileError>("'{}' has {} more bytes after the {} triangles that byte {} claims",
                                input.path(), input.size() - end, count, count_offset);
            }
        }
        return block.offset + block.bytes.size();
    });
}

/// Goes through the text a word at a time, since only a name runs to the end of its line.
class StlTextReader {
public:
    StlTextReader(TextEditor& editor, bool mirrors)
        : editor_(editor), rest_(without_bom(editor.text())), mirrors_(mirrors) {
        advance();
    }

    void read_solids() {
        do {
            require("solid");
            skip_line();
            while (!is("endsolid")) is("color") ? skip_line() : read_facet();
            skip_line();
        } while (!word_.empty());
    }

private:
    void advance() {
        const auto is_blank = [](char c) { return static_cast<unsigned char>(c) <= ' '; };
        const char* const begin = std::find_if_not(rest_.begin(), rest_.end(), is_blank);
        const char* const end = std::find_if(begin, rest_.end(), is_blank);
        word_ = without_bom({begin, end});  // joined files have one on later lines too
        rest_ = {end, rest_.end()};
    }

    bool is(std::string_view keyword) const {
        return word_ == keyword || (word_.size() == keyword.size() && lower_case(word_) == keyword);
    }

    bool take(std::string_view keyword) {
        const bool found = is(keyword);
        if (found) advance();
        return found;
    }

    void require(std::string_view keyword) const {
        if (!is(keyword)) refuse(fmt::format("'{}'", keyword));
    }

    void expect(std::string_view keyword) {
        require(keyword);
        advance();
    }

    [[noreturn]] void refuse(std::string_view wanted) const {
        if (word_.empty()) {
            fail<FileError>("{}: the file is truncated: it ends where {} should be", editor_.place_of(word_),
                            wanted);
        }
        fail<FileError>("{}: expected {}, but found '{}'", editor_.place_of(word_), wanted, excerpt(word_));
    }

    void skip_line() {
        if (lower_case(take_line(rest_)).find("outer loop") != std::string::npos) {
            fail<FileError>("{}: a facet is on the line of '{}', where it would pass for a name",
                            editor_.place_of(word_), word_);
        }
        advance();
    }

    TextVector read_vector() {
        TextVector vector;
        for (TextNumber& coordinate : vector) {
            const std::optional<double> value = parse_number(word_);
            if (!value) refuse("a number");
            coordinate = {word_, *value};
            advance();
        }
        return vector;
    }

    void read_facet() {
        if (!take("facet")) refuse("'facet' or 'endsolid'");
        if (take("normal")) editor_.transform_vector(Attribute::normal, read_vector());
        expect("outer");
        expect("loop");
        corners_.clear();
        while (corners_.size() < 3 || is("vertex")) {
            expect("vertex");
            corners_.push_back(read_vector());
        }
        expect("endloop");
        expect("endfacet");
        for (std::size_t i = 0; i < corners_.size(); ++i) {
            TextVector corner = corners_[mirrors_ ? mirrored_corner(i, corners_.size()) : i];
            for (std::size_t axis = 0; axis < 3; ++axis) corner[axis].place = corners_[i][axis].word;
            editor_.transform_vector(Attribute::point, corner);
        }
        editor_.end_record();
    }

    TextEditor& editor_;
    std::string_view rest_;
    std::string_view word_;  ///< empty at the end
    bool mirrors_;
    std::vector<TextVector> corners_;
};

/// Binary files may start with "solid" too, but text has no zero bytes, except to pad a name.
bool looks_like_text(std::string_view start) {
    const std::string lower = lower_case(trim(without_bom(start)));
    return lower.starts_with("solid") &&
           (lower.find('\0') == std::string::npos || lower.find("outer loop") != std::string::npos);
}

}  // namespace

void transform_stl(const MeshTransform& transform, InputFile& input, const std::string& output) {
    const std::string start = input.peek(1024);
    const bool has_count = start.size() >= header_size;
    const std::uint64_t count =
        has_count ? load_number<std::uint32_t>(&start[count_offset], std::endian::little) : 0;
    if (header_size + count * triangle_size != input.size()) {
        if (looks_like_text(start)) {
            TextEditor editor(transform, input, output);
            StlTextReader(editor, transform.mirrors()).read_solids();
            return editor.commit();
        }
        if (start.starts_with("\xff\xfes") || start.starts_with("\xfe\xff")) {
            fail<FileError>("'{}' is UTF-16 text; save it as UTF-8", input.path());
        }
        if (!has_count) {
            fail<FileError>(
                "'{}' is truncated, or is not STL: text starts with 'solid', and a binary header "
                "has {} bytes, but the file has {}",
                input.path(), header_size, input.size());
        }
    }
    transform_binary(transform, input, count, output);
}

}  // namespace clave::detail
