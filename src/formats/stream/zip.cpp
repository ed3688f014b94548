#include "formats/stream/zip.hpp"

#include "core/fail.hpp"
#include "core/file.hpp"
#include "core/meter.hpp"
#include "formats/stream/gzip.hpp"

#ifndef _WIN32
#include <minizip/unzip.h>
#include <minizip/zip.h>
#endif

#include <algorithm>
#include <cerrno>
#include <exception>
#include <system_error>
#include <vector>

namespace clave::detail {

#ifdef _WIN32

std::unique_ptr<ByteSource> open_zip_member(const std::string& path, Observer* /*observer*/,
                                            const ChooseMember& /*choose*/) {
    fail<FileError>("cannot read '{}': the Windows DLL reads no zip archives; use a .npy or .npy.gz file",
                    path);
}

void write_zip(const std::string& path, std::span<const std::string> /*names*/, const FillMember& /*fill*/) {
    fail<FileError>("cannot write '{}': the Windows DLL writes no zip archives; use a .npy or .npy.gz file",
                    path);
}

#else

namespace {

constexpr std::size_t minizip_step = 1 << 20;

class ZipMember final : public ByteSource {
public:
    ZipMember(const std::string& path, Observer* observer, const ChooseMember& choose)
        : ByteSource(path), meter_{observer, "reading " + path} {
        const std::uint64_t file_size = InputFile(path).size();
        zip_.reset(unzOpen64(path.c_str()));
        if (!zip_) fail<FileError>("cannot read '{}': it is no zip archive, or it is truncated", path);

        std::vector<std::string> names;
        std::vector<unz64_file_pos> places;
        unz_global_info64 archive{};
        check(unzGetGlobalInfo64(zip_.get(), &archive));
        unz_file_info64 member{};
        std::string name(1 << 16, '\0');
        for (std::uint64_t i = 0; i < archive.number_entry; ++i) {
            check(i == 0 ? unzGoToFirstFile(zip_.get()) : unzGoToNextFile(zip_.get()));
            check(unzGetCurrentFileInfo64(zip_.get(), &member, name.data(), name.size(), nullptr, 0, nullptr,
                                          0));
            check(unzGetFilePos64(zip_.get(), &places.emplace_back()));
            names.push_back(name.substr(0, member.size_filename));
        }
        check(unzGoToFilePos64(zip_.get(), &places.at(choose(names))));
        check(unzGetCurrentFileInfo64(zip_.get(), &member, nullptr, 0, nullptr, 0, nullptr, 0));
        if ((member.flag & 1) != 0 ||
            (member.compression_method != 0 && member.compression_method != Z_DEFLATED))
            fail<FileError>("cannot read '{}': it is encrypted, or packed otherwise than by deflate", path);
        if (member.uncompressed_size / (member.compression_method == 0 ? 1 : most_deflate_ratio) > file_size)
            check(UNZ_BADZIPFILE);
        meter_.total = member.uncompressed_size;
        check(unzOpenCurrentFile(zip_.get()));
    }

private:
    void check(int status) const {
        if (status == UNZ_OK) return;
        fail<FileError>("cannot read '{}': the archive is damaged{}", name(),
                        status == UNZ_CRCERROR ? ", as its checksum shows" : "");
    }

    std::size_t fetch(std::span<char> bytes) override {
        const std::size_t wanted = std::min<std::uint64_t>(bytes.size(), most_unfetched());
        for (std::size_t done = 0; done < wanted;) {
            const auto step = static_cast<unsigned>(std::min(wanted - done, minizip_step));
            const int count = unzReadCurrentFile(zip_.get(), bytes.data() + done, step);
            if (count <= 0) check(UNZ_BADZIPFILE);
            done += count;
            meter_.report(given_ += count);
            if (given_ == meter_.total) check(unzCloseCurrentFile(zip_.get()));
        }
        return wanted;
    }

    std::uint64_t most_unfetched() const override { return meter_.total - given_; }

    std::unique_ptr<void, decltype(&unzClose)> zip_{nullptr, unzClose};
    Meter meter_;
    std::uint64_t given_ = 0;
};

/// An `OutputFile` as minizip's stream. A failure waits here, since it cannot pass through C.
struct ZipStream {
    zlib_filefunc64_def functions() {
        zlib_filefunc64_def table{};
        table.opaque = this;
        table.zopen64_file = [](void* self, const void* /*name*/, int /*mode*/) { return self; };
        table.zwrite_file = [](void* self, void* /*stream*/, const void* bytes, uLong size) -> uLong {
            auto& stream = *static_cast<ZipStream*>(self);
            try {
                if (!stream.error) stream.file.write({static_cast<const char*>(bytes), size});
            } catch (...) {
                stream.error = std::current_exception();
            }
            return stream.error ? 0 : size;
        };
        table.ztell64_file = [](void* self, void* /*stream*/) -> ZPOS64_T {
            return ftello(static_cast<ZipStream*>(self)->file.stream());
        };
        table.zseek64_file = [](void* self, void* /*stream*/, ZPOS64_T offset, int origin) -> long {
            return fseeko(static_cast<ZipStream*>(self)->file.stream(), static_cast<off_t>(offset), origin);
        };
        table.zclose_file = table.zerror_file = [](void* /*self*/, void* /*stream*/) { return 0; };
        return table;
    }

    OutputFile file;
    std::exception_ptr error{};
};

}  // namespace

std::unique_ptr<ByteSource> open_zip_member(const std::string& path, Observer* observer,
                                            const ChooseMember& choose) {
    return std::make_unique<ZipMember>(path, observer, choose);
}

void write_zip(const std::string& path, std::span<const std::string> names, const FillMember& fill) {
    ZipStream stream{OutputFile(path)};
    const auto check = [&](int status) {
        if (stream.error) std::rethrow_exception(stream.error);
        if (status != ZIP_OK)
            fail<FileError>("cannot write '{}': {}", path, std::generic_category().message(errno));
    };
    zlib_filefunc64_def functions = stream.functions();
    const auto close = [](void* zip) { return zipClose(zip, nullptr); };
    std::unique_ptr<void, decltype(close)> zip(
        zipOpen2_64(path.c_str(), APPEND_STATUS_CREATE, nullptr, &functions));
    if (!zip) throw std::bad_alloc();

    zip_fileinfo member{};
    member.dosDate = 0x21 << 16;  // 1 January 1980, so that equal arrays give equal files
    constexpr uLong has_utf8_name = 1 << 11;
    for (std::size_t i = 0; i < names.size(); ++i) {
        check(zipOpenNewFileInZip4_64(zip.get(), names[i].c_str(), &member, nullptr, 0, nullptr, 0, nullptr,
                                      0, 0, 0, 0, 0, 0, nullptr, 0, 0, has_utf8_name, /*zip64=*/1));
        fill(i, [&](std::string_view bytes) {
            for (std::size_t done = 0; done < bytes.size(); done += minizip_step) {
                const std::string_view part = bytes.substr(done, minizip_step);
                check(zipWriteInFileInZip(zip.get(), part.data(), static_cast<unsigned>(part.size())));
            }
        });
        check(zipCloseFileInZip(zip.get()));
    }
    check(close(zip.release()));
    stream.file.commit();
}

#endif

}  // namespace clave::detail
