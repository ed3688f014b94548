#include "formats/stream/source.hpp"

#include "core/fail.hpp"
#include "core/file.hpp"
#include "core/interrupt.hpp"
#include "core/message.hpp"
#include "core/meter.hpp"
#include "os/decoder.hpp"
#include "os/os.hpp"

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <system_error>

namespace clave::detail {
namespace {

class FileSource final : public ByteSource {
public:
    FileSource(const std::string& path, Observer* observer)
        : ByteSource(path == "-" ? "standard input" : path), meter_{observer, "reading " + name()} {
        if (path == "-") return;
        std::error_code error;
        if (!std::filesystem::is_fifo(os::path_of(path), error)) meter_.total = InputFile(path).size();
        file_ = open_for_reading(path);
    }

private:
    std::size_t fetch(std::span<char> bytes) override {
        if (ended_) return 0;
        std::FILE* const file = file_ ? file_.get() : stdin;
        std::size_t count = std::fread(bytes.data(), 1, bytes.size(), file);
        // Any signal ends the wait for a pipe.
        while (std::ferror(file) != 0 && errno == EINTR) {
            std::clearerr(file);
            check_interrupt();
            count += std::fread(bytes.data() + count, 1, bytes.size() - count, file);
        }
        if (std::ferror(file) != 0)
            fail<FileError>("cannot read '{}': {}", name(), std::generic_category().message(errno));
        taken_ += count;
        ended_ = count < bytes.size();
        if (ended_) meter_.total = taken_;
        meter_.report(taken_);
        return count;
    }

    // A file may have grown.
    std::uint64_t most_unfetched() const override {
        return ended_ ? 0 : (meter_.total < taken_ ? unknown_size : meter_.total - taken_);
    }

    std::unique_ptr<std::FILE, CloseFile> file_;  ///< null for standard input
    Meter meter_;
    std::uint64_t taken_ = 0;
    bool ended_ = false;
};

class DecodedSource final : public ByteSource {
public:
    DecodedSource(std::unique_ptr<ByteSource> encoded, std::string encoding)
        : ByteSource(encoded->name()),
          encoded_(std::move(encoded)),
          encoding_(std::move(encoding)),
          decoder_(os::open_decoder(encoding_)) {
        if (!decoder_) {
            fail(
                "load: no encoding is named '{}' here; give one such as cp1252, latin1, shift_jis or "
                "utf-16le",
                excerpt(encoding_));
        }
    }

private:
    std::size_t fetch(std::span<char> bytes) override {
        for (bool ended = false; text_.size() < bytes.size() && !ended;) {
            const std::string more = encoded_->read(std::size_t{1} << 16);
            ended = more.empty();
            const bool is_valid = decoder_->decode(undecoded_ += more, text_, ended);
            if (is_valid && !(ended && !undecoded_.empty())) continue;
            fail<FileError>("{}, line {}: the bytes here are not {}", name(),
                            lines_ + std::ranges::count(text_, '\n') + 1, excerpt(encoding_));
        }
        const std::size_t count = text_.copy(bytes.data(), bytes.size());
        lines_ += std::ranges::count(bytes.first(count), '\n');
        text_.erase(0, count);
        return count;
    }

    std::uint64_t most_unfetched() const override {
        return text_.size() + 4 * (undecoded_.size() + encoded_->most_left());
    }

    std::unique_ptr<ByteSource> encoded_;
    std::string encoding_;
    std::unique_ptr<os::Decoder> decoder_;
    std::string undecoded_;
    std::string text_;
    std::uint64_t lines_ = 0;
};

}  // namespace

std::size_t ByteSource::read(std::span<char> bytes) {
    const std::size_t count = ahead_.copy(bytes.data(), bytes.size());
    ahead_.erase(0, count);
    return count + (count < bytes.size() ? fetch(bytes.subspan(count)) : 0);
}

std::string ByteSource::read(std::size_t count) {
    std::string bytes(count, '\0');
    bytes.resize(read(std::span(bytes)));
    return bytes;
}

std::string_view ByteSource::peek(std::size_t count) {
    ahead_ = read(std::max(count, ahead_.size()));
    return std::string_view(ahead_).substr(0, count);
}

std::unique_ptr<ByteSource> open_source(const std::string& path, Observer* observer) {
    return std::make_unique<FileSource>(path, observer);
}

std::unique_ptr<ByteSource> in_utf8(std::unique_ptr<ByteSource> text, std::string encoding) {
    using namespace std::string_view_literals;
    constexpr std::pair<std::string_view, const char*> marks[] = {{"\xEF\xBB\xBF", ""},
                                                                  {"\xFF\xFE\0\0"sv, "UTF-32LE"},
                                                                  {"\0\0\xFE\xFF"sv, "UTF-32BE"},
                                                                  {"\xFF\xFE", "UTF-16LE"},
                                                                  {"\xFE\xFF", "UTF-16BE"}};
    for (const auto& [mark, name] : marks) {
        if (text->peek(mark.size()) != mark) continue;
        text->read(mark.size());
        encoding = name;
        break;
    }
    if (encoding.empty()) return text;
    return std::make_unique<DecodedSource>(std::move(text), std::move(encoding));
}

}  // namespace clave::detail
