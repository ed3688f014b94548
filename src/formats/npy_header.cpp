#include "formats/npy_header.hpp"

#include "core/fail.hpp"
#include "core/math.hpp"
#include "core/message.hpp"
#include "core/text.hpp"
#include "formats/text_input.hpp"
#include "types/structs.hpp"
#include "types/types.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <set>
#include <vector>

namespace clave::detail {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::uint64_t longest_npy_header = 1 << 20;
constexpr char host_order = std::endian::native == std::endian::little ? '<' : '>';

/// NumPy's name for a type, without the byte order: `f4`.
std::string type_code(DType dtype) {
    const char inexact = dtype.is_complex() ? 'c' : 'f';
    const char kind = dtype.is_inexact() ? inexact : (dtype.is_signed() ? 'i' : 'u');
    return fmt::format("{}{}", dtype == ScalarType::boolean ? 'b' : kind, dtype.size());
}

/// Headers before version 3 are in Latin-1.
std::string from_latin1(std::string_view text) {
    std::string utf8;
    for (const char c : text) {
        const auto byte = static_cast<unsigned char>(c);
        if (byte >= 0x80) utf8 += static_cast<char>(0xC0 | byte >> 6);
        utf8 += static_cast<char>(byte >= 0x80 ? byte & 0xBF : byte);
    }
    return utf8;
}

/// The `descr` of a number or a struct. A vector within a struct becomes an array of its lanes.
std::string describe(DType dtype) {
    if (dtype == ScalarType::bfloat16)
        fail(
            "save: NumPy's files have no type for bfloat16; cast the items to float32, which keeps their "
            "values");
    if (dtype.is_number())
        return fmt::format("'{}{}'", dtype.size() == 1 ? '|' : host_order, type_code(dtype));
    if (!dtype.has_fields()) return fmt::format("'|V{}'", dtype.size());
    std::string text = "[";
    std::size_t end = 0;
    const auto pad_to = [&](std::size_t offset) {
        if (offset > end) text += fmt::format("('', '|V{}'), ", offset - end);
    };
    for (const Field& field : dtype.fields()) {
        pad_to(field.offset);
        const char quote = field.name.find('\'') == std::string::npos ? '\'' : '"';
        if (std::any_of(field.name.begin(), field.name.end(), [&](char c) {
                return c == quote || c == '\\' || static_cast<unsigned char>(c) < ' ';
            })) {
            fail("save: the name of the field '{}' would need an escape", excerpt(field.name));
        }
        const bool is_vector = field.dtype.lanes() > 1;
        const DType item = is_vector ? field.dtype.scalar() : field.dtype;
        std::vector<std::uint64_t> extents(field.shape.begin(), field.shape.end());
        // An array of three-lane vectors has its padding inside, where only a fourth lane can stand for it.
        if (is_vector)
            extents.push_back(extents.empty() ? field.dtype.lanes() : field.dtype.size() / item.size());
        const Shape shape(extents);
        text += fmt::format("({0}{1}{0}, {2}{3}), ", quote, field.name, describe(item),
                            extents.empty() ? "" : ", " + shape.to_string());
        end = field.offset + shape.size() * item.size();
    }
    pad_to(dtype.size());
    return text + "]";
}

/// Reads the header's Python dictionary, which has three known keys.
class HeaderParser {
public:
    HeaderParser(std::string_view text, const std::string& path) : text_(text), path_(path) {}

    NpyHeader parse() {
        NpyHeader header;
        std::set<std::string_view> keys;
        expect("{");
        while (!take("}")) {
            const std::string_view key = quoted();
            expect(":");
            if (!keys.insert(key).second) damaged(fmt::format("'{}' comes twice", excerpt(key)));
            if (key == "descr") {
                header.dtype = read_type(header.swapped, 0);
            } else if (key == "shape") {
                header.shape = read_shape();
            } else if (key == "fortran_order") {
                header.fortran_order = take("True");
                if (!header.fortran_order) expect("False");
            } else {
                damaged(fmt::format("'{}' is not a known key", excerpt(key)));
            }
            if (!take(",") && !text_.starts_with('}')) expect(",");
        }
        if (keys.size() != 3) damaged("it lacks one of 'descr', 'fortran_order' and 'shape'");
        return header;
    }

private:
    [[noreturn]] void damaged(std::string_view why) const {
        fail<FileError>("'{}' has a damaged .npy header: {}", path_, why);
    }
    [[noreturn]] void unsupported(std::string_view what) const {
        fail<FileError>(
            "'{}' holds {}, which Clave does not support; it reads bools, integers, floats of 16 to 64 bits, "
            "complex64, complex128 and "
            "structs of them",
            path_, what);
    }

    bool take(std::string_view token) {
        text_ = trim(text_);
        if (!text_.starts_with(token)) return false;
        text_.remove_prefix(token.size());
        return true;
    }
    void expect(std::string_view token) {
        if (!take(token)) damaged(fmt::format("expected {} at \"{}\"", token, excerpt(text_)));
    }
    std::string_view quoted() {
        const char quote = take("\"") ? '"' : (expect("'"), '\'');
        const std::string_view content = text_.substr(0, text_.find(quote));
        text_.remove_prefix(content.size());
        expect({&quote, 1});
        return content;
    }

    /// Adds the type's numbers that need swapping, counted from its own start.
    DType read_type(std::vector<ByteRange>& swapped, int depth) {
        if (take("[")) return read_struct(swapped, depth);
        std::string_view code = quoted();
        const bool foreign = code.starts_with(host_order == '<' ? '>' : '<');
        if (code.find_first_of("<>|=") == 0) code.remove_prefix(1);
        for (const DType dtype : number_types()) {
            if (dtype == ScalarType::bfloat16 || code != type_code(dtype)) continue;
            const std::size_t part = DType(part_type(dtype.scalar())).size();
            for (std::size_t at = 0; foreign && at < dtype.size(); at += part)
                swapped.push_back({at, at + part});
            return dtype;
        }
        std::uint32_t bytes = 0;
        if (depth > 0 && code.starts_with('V') &&
            std::from_chars(code.begin() + 1, code.end(), bytes).ptr == code.end()) {
            return DType::structure(bytes);
        }
        if (code == "V2") unsupported("items of 2 bytes with no type, such as bfloat16");
        if (code.starts_with('O')) unsupported("Python objects");
        if (code.starts_with('U') || code.starts_with('S')) unsupported("text");
        unsupported(fmt::format("items of type '{}'", excerpt(code)));
    }

    /// A list of (name, type) and (name, type, shape), one after the other. Padding has no name.
    DType read_struct(std::vector<ByteRange>& swapped, int depth) {
        if (depth == deepest_struct) fail("structs nest at most {} deep", deepest_struct);
        std::vector<Field> fields;
        std::uint64_t end = 0;
        while (!take("]")) {
            expect("(");
            const bool titled = take("(");
            std::string_view name = quoted();
            if (titled) name = (expect(","), quoted());
            if (titled) expect(")");
            if (name.find('\\') != std::string_view::npos) unsupported("a field whose name has an escape");
            expect(",");
            std::vector<ByteRange> within;
            Field field{std::string(name), read_type(within, depth + 1), end};
            if (take(",") && !trim(text_).starts_with(')')) field.shape = read_shape();
            expect(")");
            if (field.shape.size() > (largest_described_struct - end) / field.dtype.size()) {
                unsupported(fmt::format("structs of over {}", size_text(largest_described_struct)));
            }
            for (std::uint64_t i = 0; i < field.shape.size(); ++i, end += field.dtype.size()) {
                for (const ByteRange& number : within)
                    swapped.push_back({end + number.begin, end + number.end});
            }
            if (!name.empty()) fields.push_back(std::move(field));
            if (!take(",") && !text_.starts_with(']')) expect(",");
        }
        return DType::structure(end, "", fields);
    }

    Shape read_shape() {
        std::vector<std::uint64_t> extents;
        expect("(");
        while (!take(")")) {
            const auto [end, error] = std::from_chars(text_.begin(), text_.end(), extents.emplace_back());
            if (error != std::errc()) damaged(fmt::format("expected an extent at \"{}\"", excerpt(text_)));
            text_ = {end, text_.end()};
            take("L");  // Python 2 wrote these
            if (!take(",") && !text_.starts_with(')')) expect(",");
        }
        return Shape(extents);
    }

    std::string_view text_;
    const std::string& path_;
};

/// `start` is the first bytes, still unread, and `remaining` tells how many may be left.
NpyHeader read_header(const std::string& path, std::string_view start, auto read, auto remaining) {
    if (start.empty()) fail<FileError>("'{}' is empty", path);
    if (!start.starts_with(magic)) {
        refuse_foreign_format(path, start);
        fail<FileError>("'{}' is not a .npy file: it does not start as numpy.save's files do", path);
    }
    read(magic.size());
    const int version = static_cast<unsigned char>(read(2)[0]);
    if (version < 1 || version > 3)
        fail<FileError>("'{}' is .npy version {}; Clave reads 1 to 3", path, version);

    std::uint64_t length = 0;
    const std::string digits = read(version == 1 ? 2 : 4);
    for (std::size_t i = digits.size(); i-- > 0;)
        length = length << 8 | static_cast<unsigned char>(digits[i]);
    if (length > longest_npy_header) {
        fail<FileError>("'{}' claims a header of {}; the limit is {}", path, size_text(length),
                        size_text(longest_npy_header));
    }
    NpyHeader header;
    try {
        const std::string text = read(static_cast<std::size_t>(length));
        header = HeaderParser(version == 3 ? text : from_latin1(text), path).parse();
    } catch (const UsageError& error) {
        fail<FileError>("cannot load '{}': {}", path, error.what());
    }

    if (header.shape.size() > remaining() / header.dtype.size()) {
        fail<FileError>("'{}' is truncated: its header promises {} of shape {}, but only {} bytes can follow",
                        path, header.dtype, header.shape, remaining());
    }
    return header;
}

}  // namespace

NpyHeader read_npy_header(ByteSource& source) {
    const auto read = [&](std::size_t count) {
        std::string bytes = source.read(count);
        if (bytes.size() != count) fail<FileError>("cannot read '{}': the file is truncated", source.name());
        return bytes;
    };
    return read_header(source.name(), source.peek(256), read, [&] { return source.most_left(); });
}

NpyHeader read_npy_header(InputFile& file) {
    const std::string& path = file.path();
    const auto read = [&](std::size_t count) { return file.read(count); };
    NpyHeader header = read_header(path, file.peek(256), read, [&] { return file.remaining(); });
    if (const std::uint64_t extra = file.remaining() - header.shape.size() * header.dtype.size();
        extra != 0) {
        fail<FileError>(
            "'{}' has {} bytes after its array of shape {}; it is damaged or holds several arrays", path,
            extra, header.shape);
    }
    return header;
}

std::string make_npy_header(DType dtype, const Shape& shape) {
    std::string text =
        fmt::format("{{'descr': {}, 'fortran_order': False, 'shape': {}, }}", describe(dtype), shape);
    // Version 1.0 has two bytes for the length, and is not in UTF-8.
    const bool plain = text.size() < 65000 && from_latin1(text) == text;
    std::string header = std::string(magic) + (plain ? '\1' : '\3') + '\0';
    const std::size_t prefix = header.size() + (plain ? 2 : 4);
    text.resize(round_up(prefix + text.size() + 1, 64) - prefix, ' ');  // the data starts at a multiple of 64
    text.back() = '\n';
    if (text.size() > longest_npy_header)
        fail("save: the struct has too many fields for a header of {}", size_text(longest_npy_header));
    for (std::size_t length = text.size(); header.size() < prefix; length >>= 8)
        header += static_cast<char>(length);
    return header + text;
}

}  // namespace clave::detail
