#pragma once

#include "core/file.hpp"
#include "formats/stream/source.hpp"

#include <memory>
#include <string>

struct z_stream_s;  // NOLINT(readability-identifier-naming): zlib's

namespace clave::detail {

/// Deflate cannot pack more bytes into one.
inline constexpr std::uint64_t most_deflate_ratio = 1032;

/// Unpacks what starts as gzip does, and passes anything else on. Text declares no size that could be checked
/// beforehand, so with `is_text` it is refused once it has grown out of all proportion.
std::unique_ptr<ByteSource> gunzipped(std::unique_ptr<ByteSource> source, bool is_text);

/// An `OutputFile` that packs its bytes if its name ends in .gz.
class FileSink {
public:
    explicit FileSink(const std::string& path);

    /// A hint of the size before packing.
    void reserve(std::uint64_t size);
    void write(std::string_view bytes);
    void commit();

private:
    struct EndDeflate {
        void operator()(z_stream_s* stream) const;
    };

    void pack(std::string_view bytes, int flush);

    OutputFile file_;
    std::unique_ptr<z_stream_s, EndDeflate> stream_;
};

}  // namespace clave::detail
