#include "formats/text_input.hpp"

#include "core/fail.hpp"
#include "core/file.hpp"
#include "formats/stream/gzip.hpp"

#include <algorithm>
#include <cstring>

namespace clave::detail {

void refuse_foreign_format(const std::string& name, std::string_view start) {
    const auto refuse = [&](std::string_view why) { fail<FileError>("cannot load '{}': {}", name, why); };
    const bool is_zip = start.starts_with("PK\3\4");
    if (is_zip && start.find(".npy") != start.npos)
        refuse("it is an archive of NumPy arrays, so it must be a file whose name ends in .npz");
    if (is_zip || start.starts_with("\xD0\xCF\x11\xE0"))
        refuse("it is in a spreadsheet's own format, or another archive; save the sheet as CSV");
    if (start.starts_with("\x1F\x8B"))
        refuse(
            "it is compressed, so its name must end as x.npy.gz or x.csv.gz does, and it must be packed "
            "once");
    if (start.starts_with("\x28\xB5\x2F\xFD") || start.starts_with("\xFD\x37zXZ") ||
        (start.starts_with("BZh") && start.find("1AY&SY") == 4))
        refuse("it is compressed, and not by gzip; unpack it first");
    if (start.starts_with("\x93NUMPY"))
        refuse("it is a NumPy array, so it must be a file whose name ends in .npy or .npy.gz");
}

TextInput::TextInput(const std::string& path, const LoadOptions& options)
    : source_(gunzipped(open_source(path, options.observer), true)) {
    refuse_foreign_format(name(), source_->peek(256));
    source_ = in_utf8(std::move(source_), options.encoding);
    require();
    if (ended_ && is_padding(unread))
        fail<FileError>("'{}' is empty{}", name(), path == "-" ? ", or has been read already" : "");
}

void TextInput::refill(std::size_t bytes) {
    const std::size_t kept = unread.size();
    if (kept != 0) std::memmove(buffer_.data(), unread.data(), kept);
    // A small file gets a small buffer. The byte more lets the read meet the end.
    const auto wanted =
        static_cast<std::size_t>(std::min<std::uint64_t>(bytes + 2 * reach - kept, source_->most_left() + 1));
    buffer_.resize(kept + wanted);
    const std::size_t count = source_->read(std::span(buffer_).subspan(kept));
    buffer_.resize(kept + count);
    unread = buffer_;
    ended_ = count < wanted;
    require(bytes);  // the file may have grown
}

}  // namespace clave::detail
