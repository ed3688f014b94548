// Transforms a Wavefront OBJ mesh.

#include "core/fail.hpp"
#include "core/message.hpp"
#include "core/text.hpp"
#include "mesh/text_editor.hpp"
#include "mesh/transform.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

namespace clave::detail {
namespace {

/// The `#` in a number such as 1.#INF starts none.
std::string_view without_comment(std::string_view line) {
    std::size_t at = line.find('#');
    while (at != std::string_view::npos && line.substr(0, at).ends_with("1.") &&
           (line.substr(at).starts_with("#IN") || line.substr(at).starts_with("#QNAN"))) {
        at = line.find('#', at + 1);
    }
    return line.substr(0, at);
}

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
            line = trim(without_comment(line));
            continues = line.ends_with('\\');
            line.remove_suffix(continues ? 1 : 0);
            append_words(line, words);
        }
        if (!words.empty()) visit(words, first_line);
    }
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

TextVector coordinates_in(const Words& words, const std::string& path, std::size_t line) {
    if (words.size() < 4) {
        fail<FileError>("{}:{}: '{}' needs x, y and z, but has {} of them", path, line, words[0],
                        words.size() - 1);
    }
    TextVector coordinates;
    // Numbers after z are a weight or a colour.
    for (std::size_t i = 1; i < words.size(); ++i) {
        const std::optional<double> value = parse_number(words[i]);
        // Exporters do write NaN for the normal of a face without area.
        if (!value || (words[0] == "v" && i <= 3 && !std::isfinite(*value))) {
            fail<FileError>("{}:{}: '{}' is not a finite number{}", path, line, excerpt(words[i]),
                            words[i].find(',') != std::string_view::npos
                                ? "; OBJ takes decimal points, and spaces between numbers"
                                : "");
        }
        if (i <= 3) coordinates[i - 1] = {words[i], *value};
    }
    return coordinates;
}

}  // namespace

void transform_obj(const MeshTransform& transform, InputFile& input, const std::string& output) {
    const std::string& path = input.path();
    TextEditor editor(transform, input, output);
    if (editor.text().find('\0') != std::string_view::npos) {
        fail<FileError>("'{}' holds zero bytes, so it is not OBJ text or is UTF-16; save it as UTF-8", path);
    }
    bool has_vertices = false;
    for_each_statement(editor.text(), [&](const Words& words, std::size_t line) {
        for (const std::string_view word : std::span(words).subspan(1)) {
            if ((word == "v" || word == "vn") && (*(word.data() - 1) == '\n' || *(word.data() - 1) == '\r')) {
                fail<FileError>("{}:{}: the line ends in a backslash, which joins the next vertex to it",
                                path, line);
            }
        }
        if (words[0] == "v") {
            editor.transform_vector(Attribute::point, coordinates_in(words, path, line));
            has_vertices = true;
        } else if (words[0] == "vn") {
            editor.transform_vector(Attribute::normal, coordinates_in(words, path, line));
        } else if (words[0] == "f") {
            if (transform.mirrors()) editor.reverse_corners(std::span(words).subspan(1));
        } else if (words[0] != "\x1a" && is_garbled_vertex(words[0])) {  // Ctrl-Z ends files from DOS
            fail<FileError>("{}:{}: '{}' is not an OBJ statement; a vertex is 'v x y z'", path, line,
                            excerpt(words[0]));
        }
        editor.end_record();
    });
    if (!has_vertices) fail<FileError>("'{}' has no vertices, so it is not an OBJ mesh", path);
    editor.commit();
}

}  // namespace clave::detail
