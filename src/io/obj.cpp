#include "io/obj.hpp"

#include "core/fail.hpp"
#include "core/text.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>

namespace clave::detail {
namespace {

using Words = std::vector<std::string_view>;

/// Calls `visit` with the words of each statement, as views of the text, and its first line's number.
/// A backslash at the end of a line continues the statement, and `#` starts a comment.
void for_each_statement(std::string_view text, auto visit) {
    Words words;
    std::size_t line_number = 0;
    while (!text.empty()) {
        const std::size_t first_line = line_number + 1;
        words.clear();
        for (bool continues = true; continues && !text.empty(); ++line_number) {
            std::string_view line = without_bom(take_line(text));  // joined files have one on later lines too
            line = trim(line.substr(0, line.find('#')));
            continues = line.ends_with('\\');
            line.remove_suffix(continues ? 1 : 0);
            while (!line.empty()) {
                const auto* const end =
                    std::find_if(line.begin(), line.end(), [](char c) { return c == ' ' || c == '\t'; });
                words.emplace_back(line.begin(), end);
                line = trim({end, line.end()});
            }
        }
        if (!words.empty()) visit(words, first_line);
    }
}

std::optional<double> parse_coordinate(std::string_view word) {
    if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
    double value = 0;
    const auto [end, error] = std::from_chars(word.begin(), word.end(), value);
    if (error != std::errc() || end != word.end()) return std::nullopt;
    return value;
}

/// Every statement that Clave does not know is kept as it is, so one that only looks like a vertex would stay
/// behind in silence.
bool is_garbled_vertex(std::string_view keyword) {
    const std::size_t letters = std::min(keyword.find_first_not_of("vVnN"), keyword.size());
    const std::string name = lower_case(keyword.substr(0, letters));
    const bool plain =
        std::all_of(keyword.begin(), keyword.end(), [](char c) { return c > ' ' && c <= '~'; });
    return !plain ||
           ((name == "v" || name == "vn") &&
            (letters == keyword.size() || !is_name_char(keyword[letters]) || is_digit(keyword[letters])));
}

}  // namespace

ObjGeometry read_obj(std::string_view text, const std::string& path) {
    if (text.find('\0') != std::string_view::npos) {
        fail<FileError>("'{}' holds zero bytes, so it is not OBJ text or is UTF-16; save it as UTF-8", path);
    }
    ObjGeometry geometry;
    for_each_statement(text, [&](const Words& words, std::size_t line) {
        for (const std::string_view word : std::span(words).subspan(1)) {
            if ((word == "v" || word == "vn") && (*(word.data() - 1) == '\n' || *(word.data() - 1) == '\r')) {
                fail<FileError>("{}:{}: the line ends in a backslash, which joins the next vertex to it",
                                path, line);
            }
        }
        const bool is_position = words[0] == "v";
        if (!is_position && words[0] != "vn") {
            // A lone Ctrl-Z ends files that came through DOS.
            if (words[0] == "\x1a" || !is_garbled_vertex(words[0])) return;
            fail<FileError>("{}:{}: '{}' is not an OBJ statement; a vertex is 'v x y z'", path, line,
                            excerpt(words[0]));
        }
        if (words.size() < 4) {
            fail<FileError>("{}:{}: '{}' needs x, y and z, but has {} of them", path, line, words[0],
                            words.size() - 1);
        }
        // Numbers after z are a weight or a colour.
        for (std::size_t i = 1; i < words.size(); ++i) {
            const std::optional<double> value = parse_coordinate(words[i]);
            // Exporters do write NaN for the normal of a face without area.
            if (!value || (is_position && i <= 3 && !std::isfinite(*value))) {
                fail<FileError>("{}:{}: '{}' is not a finite number{}", path, line, excerpt(words[i]),
                                words[i].find(',') != std::string_view::npos
                                    ? "; OBJ takes decimal points, and spaces between numbers"
                                    : "");
            }
            if (i <= 3) (is_position ? geometry.positions : geometry.normals).push_back(*value);
        }
    });
    if (geometry.positions.empty()) {
        fail<FileError>("'{}' {}", path,
                        text.empty() ? "is empty" : "has no vertices, so it is not an OBJ mesh");
    }
    return geometry;
}

void write_obj(std::string_view text, const ObjGeometry& geometry, bool flip_faces, OutputFile& file) {
    const char* copied = text.begin();
    const auto replace = [&](std::string_view word, std::string_view with) {
        file.write({copied, word.begin()});
        file.write(with);
        copied = word.end();
    };
    auto position = geometry.positions.begin();
    auto normal = geometry.normals.begin();
    for_each_statement(text, [&](const Words& words, std::size_t /*line*/) {
        if (words[0] == "v" || words[0] == "vn") {
            auto& next = words[0] == "v" ? position : normal;
            for (std::size_t i = 1; i <= 3; ++i) {
                const double value = *next++ + 0.0;  // never "-0"
                if (parse_coordinate(words[i]) != value) replace(words[i], Number(value).to_string());
            }
        } else if (flip_faces && words[0] == "f") {
            // The first corner stays first, so that a polygon splits into the same triangles.
            for (std::size_t i = 2; i < words.size(); ++i) replace(words[i], words[words.size() + 1 - i]);
        }
    });
    file.write({copied, text.end()});
}

}  // namespace clave::detail
