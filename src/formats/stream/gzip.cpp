#include "formats/stream/gzip.hpp"

#include "core/fail.hpp"
#include "core/interrupt.hpp"
#include "core/message.hpp"

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <new>

namespace clave::detail {
namespace {

constexpr int gzip_window = MAX_WBITS + 16;
constexpr std::size_t zlib_step = 1 << 18;
/// The fastest level packs at most 230 to 1, so what Clave writes it also reads.
constexpr std::uint64_t most_text_ratio = 250;
constexpr std::uint64_t free_text_bytes = 64 << 20;

class GzipSource final : public ByteSource {
public:
    GzipSource(std::unique_ptr<ByteSource> packed, bool is_text)
        : ByteSource(packed->name()), packed_(std::move(packed)), is_text_(is_text) {
        if (inflateInit2(&stream_, gzip_window) != Z_OK) throw std::bad_alloc();
    }
    ~GzipSource() override { inflateEnd(&stream_); }

private:
    /// False at the end of the file.
    bool has_input() {
        if (stream_.avail_in != 0) return true;
        input_ = packed_->read(zlib_step);
        stream_.next_in = reinterpret_cast<const Bytef*>(input_.data());
        stream_.avail_in = static_cast<uInt>(input_.size());
        taken_ += input_.size();
        return !input_.empty();
    }

    /// Files may be joined, and tape archivers pad them with zeros.
    bool starts_member() {
        for (; has_input(); ++stream_.next_in, --stream_.avail_in) {
            if (*stream_.next_in != 0) return inflateReset(&stream_) == Z_OK;
        }
        return false;
    }

    std::size_t fetch(std::span<char> bytes) override {
        std::size_t count = 0;
        while (count < bytes.size() && (status_ != Z_STREAM_END || starts_member())) {
            has_input();
            const auto room = static_cast<uInt>(std::min(bytes.size() - count, zlib_step));
            stream_.next_out = reinterpret_cast<Bytef*>(bytes.data() + count);
            stream_.avail_out = room;
            status_ = inflate(&stream_, Z_NO_FLUSH);
            if (status_ == Z_MEM_ERROR) throw std::bad_alloc();
            if (status_ == Z_BUF_ERROR) fail<FileError>("cannot read '{}': the file is truncated", name());
            if (status_ != Z_OK && status_ != Z_STREAM_END) {
                fail<FileError>("cannot read '{}': its gzip data is damaged: {}", name(),
                                stream_.msg != nullptr ? stream_.msg : zError(status_));
            }
            count += room - stream_.avail_out;
        }
        poll_interrupt();
        given_ += count;
        if (is_text_ && given_ > free_text_bytes + most_text_ratio * (taken_ - stream_.avail_in)) {
            fail<FileError>(
                "cannot read '{}': it unpacks to more than the limit of {} plus {} times its "
                "packed size; unpack it first",
                name(), size_text(free_text_bytes), most_text_ratio);
        }
        return count;
    }

    std::uint64_t most_unfetched() const override {
        return std::min((taken_ + packed_->most_left()) * most_deflate_ratio - given_, unknown_size);
    }

    std::unique_ptr<ByteSource> packed_;
    bool is_text_;
    z_stream stream_{};
    int status_ = Z_OK;
    std::string input_;
    std::uint64_t taken_ = 0;
    std::uint64_t given_ = 0;
};

}  // namespace

std::unique_ptr<ByteSource> gunzipped(std::unique_ptr<ByteSource> source, bool is_text) {
    if (source->peek(2) != "\x1F\x8B") return source;
    return std::make_unique<GzipSource>(std::move(source), is_text);
}

void FileSink::EndDeflate::operator()(z_stream* stream) const {
    deflateEnd(stream);
    delete stream;
}

FileSink::FileSink(const std::string& path) : file_(path) {
    if (extension_of(path) != ".gz") return;
    stream_.reset(new z_stream{});
    if (deflateInit2(stream_.get(), Z_BEST_SPEED, Z_DEFLATED, gzip_window, 8, Z_DEFAULT_STRATEGY) != Z_OK)
        throw std::bad_alloc();
}

void FileSink::reserve(std::uint64_t size) {
    if (!stream_) file_.reserve(size);
}

void FileSink::write(std::string_view bytes) {
    if (!stream_) return file_.write(bytes);
    for (std::size_t done = 0; done < bytes.size(); done += zlib_step)
        pack(bytes.substr(done, zlib_step), Z_NO_FLUSH);
}

void FileSink::commit() {
    if (stream_) pack({}, Z_FINISH);
    file_.commit();
}

void FileSink::pack(std::string_view bytes, int flush) {
    stream_->next_in = reinterpret_cast<const Bytef*>(bytes.data());
    stream_->avail_in = static_cast<uInt>(bytes.size());
    char packed[1 << 14];
    do {
        stream_->next_out = reinterpret_cast<Bytef*>(packed);
        stream_->avail_out = sizeof packed;
        deflate(stream_.get(), flush);
        file_.write({packed, sizeof packed - stream_->avail_out});
    } while (stream_->avail_out == 0);
}

}  // namespace clave::detail
