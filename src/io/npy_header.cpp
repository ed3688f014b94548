#include "io/npy_header.hpp"

#include <clave/promotion.hpp>

#include "core/fail.hpp"
#include "core/math.hpp"
#include "core/text.hpp"

#include <bit>
#include <charconv>
#include <set>
#include <vector>

namespace clave::detail {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::uint64_t longest_header = 1 << 20;
constexpr char host_order = std::endian::native == std::endian::little ? '<' : '>';

/// NumPy's name for a type, without the byte order: `f4`.
std::string type_code(DType dtype) {
    const char kind = dtype.is_float() ? 'f' : (dtype.is_signed() ? 'i' : 'u');
    return fmt::format("{}{}", dtype == ScalarType::boolean ? 'b' : kind, dtype.size());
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
                read_type(header);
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
            "'{}' holds {}, which Clave does not support; it reads bools, integers, float32 and float64",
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

    void read_type(NpyHeader& header) {
        if (take("[")) unsupported("a structured array");
        std::string_view code = quoted();
        if (code.find_first_of("<>|=") == 0) {
            header.swapped = code[0] == (host_order == '<' ? '>' : '<');
            code.remove_prefix(1);
        }
        for (int i = 0; i <= static_cast<int>(ScalarType::float64); ++i) {
            header.dtype = static_cast<ScalarType>(i);
            if (code == type_code(header.dtype)) return;
        }
        if (code.starts_with('c')) unsupported("complex numbers");
        if (code == "f2") unsupported("half floats");
        if (code.starts_with('O')) unsupported("Python objects");
        if (code.starts_with('U') || code.starts_with('S')) unsupported("text");
        unsupported(fmt::format("items of type '{}'", excerpt(code)));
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
        try {
            return Shape(extents);
        } catch (const UsageError& error) {
            fail<FileError>("cannot load '{}': {}", path_, error.what());
        }
    }

    std::string_view text_;
    const std::string& path_;
};

}  // namespace

NpyHeader read_npy_header(InputFile& file) {
    const std::string& path = file.path();
    if (file.remaining() == 0) fail<FileError>("'{}' is empty", path);
    const std::string start = file.read(std::min<std::uint64_t>(file.remaining(), magic.size()));
    if (start != magic) {
        fail<FileError>("'{}' is not a .npy file{}", path,
                        start.starts_with("PK")
                            ? ": it is a zip archive, as numpy.savez writes; use numpy.save"
                            : ": it does not start as numpy.save's files do");
    }
    const int version = static_cast<unsigned char>(file.read(2)[0]);
    if (version < 1 || version > 3)
        fail<FileError>("'{}' is .npy version {}; Clave reads 1 to 3", path, version);

    std::uint64_t length = 0;
    const std::string digits = file.read(version == 1 ? 2 : 4);
    for (std::size_t i = digits.size(); i-- > 0;)
        length = length << 8 | static_cast<unsigned char>(digits[i]);
    if (length > longest_header) {
        fail<FileError>("'{}' claims a header of {}; the limit is {}", path, size_text(length),
                        size_text(longest_header));
    }
    const NpyHeader header = HeaderParser(file.read(length), path).parse();

    const std::uint64_t count = header.shape.size();
    if (count > file.remaining() / header.dtype.size()) {
        fail<FileError>("'{}' is truncated: its header promises {} of shape {}, but only {} bytes follow",
                        path, header.dtype, header.shape, file.remaining());
    }
    if (const std::uint64_t extra = file.remaining() - count * header.dtype.size(); extra != 0) {
        fail<FileError>(
            "'{}' has {} bytes after its array of shape {}; it is damaged or holds several arrays", path,
            extra, header.shape);
    }
    return header;
}

std::string make_npy_header(DType dtype, const Shape& shape) {
    std::string text = fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': {}, }}",
                                   dtype.size() == 1 ? '|' : host_order, type_code(dtype), shape);
    // The data starts at a multiple of 64 bytes.
    const std::size_t prefix = magic.size() + 4;
    text.resize(round_up(prefix + text.size() + 1, 64) - prefix, ' ');
    text.back() = '\n';
    return std::string(magic) + '\1' + '\0' + static_cast<char>(text.size()) +
           static_cast<char>(text.size() >> 8) + text;
}

}  // namespace clave::detail
