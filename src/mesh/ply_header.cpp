#include "mesh/ply_header.hpp"

#include "core/fail.hpp"
#include "core/message.hpp"
#include "core/text.hpp"

#include <array>
#include <charconv>

namespace clave::detail {
namespace {

constexpr std::size_t longest_header = 1 << 20;

struct TypeName {
    std::string_view classic;
    ScalarType type;
};

/// Each also goes by its name with a size, such as `float32`.
constexpr std::array<TypeName, 10> type_names{{{"char", ScalarType::int8},
                                               {"uchar", ScalarType::uint8},
                                               {"short", ScalarType::int16},
                                               {"ushort", ScalarType::uint16},
                                               {"int", ScalarType::int32},
                                               {"uint", ScalarType::uint32},
                                               {"int64", ScalarType::int64},
                                               {"uint64", ScalarType::uint64},
                                               {"float", ScalarType::float32},
                                               {"double", ScalarType::float64}}};

/// A line of the header, in lower case.
struct Line {
    const std::string& path;
    std::size_t number;
    std::string_view text;
    std::vector<std::string_view> words = split(text, " \t");

    [[noreturn]] void refuse(std::string_view form) const {
        fail<FileError>("{}:{}: expected {}, but found '{}'", path, number, form, excerpt(text));
    }

    ScalarType type_at(std::size_t word) const {
        for (const auto& [classic, type] : type_names) {
            if (words[word] == classic || words[word] == DType(type).name()) return type;
        }
        fail<FileError>("{}:{}: '{}' is not a PLY type, such as uchar, int, float or double", path, number,
                        excerpt(words[word]));
    }
};

std::optional<std::endian> read_format(const Line& line) {
    if (line.words.size() == 3 && (line.words[2] == "1.0" || line.words[2] == "1")) {
        if (line.words[1] == "ascii") return std::nullopt;
        if (line.words[1] == "binary_little_endian") return std::endian::little;
        if (line.words[1] == "binary_big_endian") return std::endian::big;
    }
    line.refuse("a format of ascii, binary_little_endian or binary_big_endian, and version 1.0");
}

PlyElement read_element(const Line& line) {
    if (line.words.size() == 3) {
        std::uint64_t count = 0;
        const auto [end, error] = std::from_chars(line.words[2].begin(), line.words[2].end(), count);
        if (error == std::errc() && end == line.words[2].end()) {
            return {excerpt(line.words[1]), count, line.number, {}};
        }
    }
    line.refuse("'element NAME COUNT', with a count from 0 to 2^64 - 1");
}

PlyProperty read_property(const Line& line) {
    const bool is_list = line.words.size() > 1 && line.words[1] == "list";
    const std::size_t name_at = is_list ? 4 : 2;
    if (line.words.size() <= name_at) line.refuse("'property TYPE NAME' or 'property list TYPE TYPE NAME'");
    // Scanners' own fields may have spaces in their names.
    PlyProperty property{excerpt({line.words[name_at].begin(), line.text.end()}), line.type_at(name_at - 1),
                         is_list ? std::optional(line.type_at(2)) : std::nullopt, line.number};
    if (is_list && DType(*property.length_type).is_float()) line.refuse("a list whose length is an integer");
    return property;
}

void require_room(const PlyHeader& header, const InputFile& file) {
    // In text, a number and what follows it take two bytes, but the last needs nothing after it.
    std::uint64_t room = file.size() - header.size + (header.order ? 0 : 1);
    for (const PlyElement& element : header.elements) {
        std::uint64_t least = 0;
        for (const PlyProperty& property : element.properties) {
            least += header.order ? DType(property.length_type.value_or(property.type)).size() : 2;
        }
        if (least != 0 && element.count > room / least) {
            fail<FileError>(
                "{}:{}: the file is truncated, or its header is wrong: it claims {} of '{}', of at least {} "
                "bytes each, but has room for {}",
                file.path(), element.line, element.count, element.name, least, room / least);
        }
        room -= element.count * least;
    }
}

}  // namespace

PlyHeader read_ply_header(const InputFile& file) {
    const std::string& path = file.path();
    const std::string start = file.peek(longest_header);
    std::string_view rest = without_bom(start);
    const std::string_view first = take_line(rest);
    if (lower_case(trim(first)) != "ply") {
        const bool is_utf16 = start.starts_with("\xff\xfe") || start.starts_with("\xfe\xff");
        fail<FileError>(
            "'{}' {}", path,
            is_utf16 ? "is UTF-16 text; save it as UTF-8" : "is not PLY: its first line is not 'ply'");
    }

    PlyHeader header;
    bool has_format = false;
    for (std::size_t number = 2; !rest.empty(); ++number) {
        const std::string_view whole = take_line(rest);
        const std::string text = lower_case(trim(whole));
        const Line line{path, number, text};
        if (text == "end_header") {
            if (!has_format) line.refuse("a 'format' line before the end");
            // Where lines end in a lone CR, a line feed after the last is the first byte of the data.
            const bool took_data = header.order && first.ends_with('\r') && whole.ends_with("\r\n");
            header.size = start.size() - rest.size() - (took_data ? 1 : 0);
            require_room(header, file);
            return header;
        }
        if (rest.empty()) break;
        if (line.words.empty() || text.starts_with("comment") || text.starts_with("obj_info")) continue;
        if (line.words[0] == "format" && !has_format) {
            header.order = read_format(line);
            has_format = true;
        } else if (line.words[0] == "element") {
            header.elements.push_back(read_element(line));
        } else if (line.words[0] == "property" && !header.elements.empty()) {
            header.elements.back().properties.push_back(read_property(line));
        } else if (!text.starts_with('#') && !text.starts_with("created by")) {  // comments without the word
            line.refuse("a comment, an element, one of its properties, or 'end_header'");
        }
    }
    fail<FileError>("'{}' is truncated, or is not PLY: it has no 'end_header' in its first {}", path,
                    size_text(start.size()));
}

}  // namespace clave::detail
