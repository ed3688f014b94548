#include "io/text_input.hpp"

#include "core/fail.hpp"
#include "core/text.hpp"
#include "os/os.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <system_error>

namespace clave::detail {

void refuse_foreign_format(const std::string& name, std::string_view start) {
    using namespace std::string_view_literals;
    const auto refuse = [&](std::string_view why) { fail<FileError>("cannot load '{}': {}", name, why); };
    const bool is_zip = start.starts_with("PK\3\4");
    if (is_zip && start.find(".npy") != start.npos)
        refuse("it is a zip archive, as numpy.savez writes; use numpy.save");
    if (is_zip || start.starts_with("\xD0\xCF\x11\xE0"))
        refuse("it is in a spreadsheet's own format, or another archive; save the sheet as CSV");
    if (start.starts_with("\x1F\x8B") || start.starts_with("\x28\xB5\x2F\xFD") ||
        start.starts_with("\xFD\x37zXZ"))
        refuse("it is compressed; unpack it first");
    if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF") || start.starts_with("\0\0\xFE\xFF"sv))
        refuse("its text is UTF-16 or UTF-32; save it as UTF-8");
    if (start.starts_with("\x93NUMPY"))
        refuse("it is a NumPy array, so it must be a file whose name ends in .npy");
}

TextInput::TextInput(const std::string& path, Observer* observer)
    : name_(path == "-" ? "standard input" : path), meter_{observer, "reading " + name_} {
    if (path != "-") {
        std::error_code error;
        if (!std::filesystem::is_fifo(os::path_of(path), error)) meter_.total = InputFile(path).size();
        file_ = open_for_reading(path);
    }
    require();
    refuse_foreign_format(name_, unread.substr(0, 256));
    unread = without_bom(unread);
    if (ended_ && is_padding(unread))
        fail<FileError>("'{}' is empty{}", name_, file_ ? "" : ", or has been read already");
}

std::uint64_t TextInput::most_left() const {
    if (ended_) return unread.size();
    return meter_.total < taken_ ? UINT64_MAX / 2 : unread.size() + (meter_.total - taken_);
}

void TextInput::refill(std::size_t bytes) {
    const std::size_t kept = unread.size();
    if (kept != 0) std::memmove(buffer_.data(), unread.data(), kept);
    // A small file gets a small buffer. The byte more lets the read meet the end.
    const std::uint64_t left =
        meter_.total != 0 && meter_.total >= taken_ ? meter_.total - taken_ + 1 : UINT64_MAX;
    const auto wanted = static_cast<std::size_t>(std::min<std::uint64_t>(bytes + 2 * reach - kept, left));
    buffer_.resize(kept + wanted);
    std::FILE* const file = file_ ? file_.get() : stdin;
    const std::size_t count = std::fread(buffer_.data() + kept, 1, wanted, file);
    if (std::ferror(file) != 0)
        fail<FileError>("cannot read '{}': {}", name_, std::generic_category().message(errno));
    buffer_.resize(kept + count);
    unread = buffer_;
    taken_ += count;
    ended_ = count < wanted;
    if (ended_) meter_.total = taken_;
    meter_.report(taken_);
    require(bytes);  // the file may have grown
}

}  // namespace clave::detail
