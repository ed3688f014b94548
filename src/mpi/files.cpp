// Each rank opens a file by itself and moves its own bytes: a collective open can hang when one rank fails.

#include "mpi/files.hpp"

#include "core/layout.hpp"
#include "evaluate/evaluate.hpp"
#include "formats/item_text.hpp"
#include "mpi/movement.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <filesystem>

namespace clave::detail {
namespace {

/// A path for MPI-IO, where ROMIO takes all before a colon for the name of a file system. Only the folder of
/// a temporary file can have one, and it is then reached through a descriptor.
class PlainPath {
public:
    explicit PlainPath(const std::filesystem::path& path) : text_(path) {
        if (text_.find(':') != std::string::npos)
            folder_ = open(path.parent_path().c_str(), O_PATH | O_CLOEXEC);
        if (folder_ >= 0) text_ = fmt::format("/proc/self/fd/{}/{}", folder_, path.filename().string());
    }
    PlainPath(const PlainPath&) = delete;
    PlainPath& operator=(const PlainPath&) = delete;
    ~PlainPath() {
        if (folder_ >= 0) close(folder_);
    }

    const char* c_str() const { return text_.c_str(); }

private:
    std::string text_;
    int folder_ = -1;
};

/// A file that several ranks write at once, which MPI-IO keeps apart on a network's file system too.
class SharedFile {
public:
    /// `name` is for messages.
    SharedFile(const std::string& path, std::string name) : path_(path), name_(std::move(name)) {
        check(MPI_File_open(MPI_COMM_SELF, path_.c_str(), MPI_MODE_WRONLY, MPI_INFO_NULL, &file_));
        MPI_File_set_errhandler(file_, MPI_ERRORS_RETURN);
    }
    SharedFile(const SharedFile&) = delete;
    SharedFile& operator=(const SharedFile&) = delete;
    ~SharedFile() {
        if (file_ != MPI_FILE_NULL) MPI_File_close(&file_);
    }

    /// Takes less than 2 GiB. A short write is no error to MPI, and shows only in its count.
    void write(std::uint64_t offset, std::span<const std::byte> bytes) {
        const auto count = static_cast<int>(bytes.size());
        MPI_Status status{};
        check(MPI_File_write_at(file_, static_cast<MPI_Offset>(offset), bytes.data(), count, MPI_BYTE,
                                &status));
        int written = 0;
        MPI_Get_count(&status, MPI_BYTE, &written);
        if (written != count) refuse("the disk took only a part; it may be full");
    }
    void flush_and_close() {
        check(MPI_File_sync(file_));
        check(MPI_File_close(&file_));
    }

private:
    void check(int status) const {
        if (status == MPI_SUCCESS) return;
        std::array<char, MPI_MAX_ERROR_STRING> text{};
        int length = 0;
        MPI_Error_string(status, text.data(), &length);
        refuse(text.data());
    }
    [[noreturn]] void refuse(const char* reason) const {
        fail<FileError>("cannot write '{}': {}", name_, reason);
    }

    PlainPath path_;
    MPI_File file_ = MPI_FILE_NULL;
    std::string name_;
};

void require_npy(const std::string& path) {
    if (extension_of(path) != ".npy")
        fail<FileError>("only a .npy file is shared by ranks, and '{}' is none", path);
}

}  // namespace

OwnedShard read_shard(const mpi::Group& group, const NpyFile& file) {
    const auto& [dtype, shape, fortran_order, swapped] = file.header();
    const std::string task = fmt::format("loading {} of shape {} from '{}'", dtype, shape, file.path());
    return Channel::of(group).together(task, [&, &dtype = dtype, &shape = shape]() -> OwnedShard {
        const mpi::Partition partition(group, rows_to_shard(shape));
        const std::uint64_t rows = partition.last() - partition.first();
        AnyArray local = AnyArray::uninitialized(group.device(), dtype, with_extent(shape, 0, rows));
        if (local.size() == 0) return {partition, std::move(local)};
        const std::uint64_t columns = local.size() / rows;
        const std::uint64_t step = std::max<std::uint64_t>((64 << 20) / dtype.size() / columns, 1);
        for (std::uint64_t first = 0; first < rows; first += step) {
            const AnyView target = local.view().slice(first, std::min(first + step, rows));
            const RowRange range{partition.first() + first, partition.first() + first + target.shape()[0]};
            const AnyView items =
                file.is_row_major() ? target : AnyArray::uninitialized(group.device(), dtype, target.size());
            {
                const AnyMapping host = items.map_write();
                file.read_rows(shape, range, {static_cast<char*>(host.data()), host.size_bytes()});
            }
            if (!file.is_row_major()) target.assign(file.arrange(items, shape, range));
        }
        return {partition, std::move(local)};
    });
}

OwnedShard load_shard(const mpi::Group& group, const std::string& path, DType dtype) {
    return Channel::of(group).together("load", [&] {
        require_npy(path);
        const NpyFile file(path);
        const DType stored = file.header().dtype;
        if (stored != dtype) fail("load: '{}' holds {}, not {}", path, stored, dtype);
        return read_shard(group, file);
    });
}

void write_shards(const std::string& path, const Shard& value, const Shape& shape) {
    require_npy(path);
    const DType dtype = value.local.dtype();
    if (!dtype.is_number() && !dtype.has_fields())
        fail("save: items of {} are not numbers; name a struct's fields with CLAVE_STRUCT", dtype);
    Channel& channel = channel_of(value.partition);
    const std::string header = make_npy_header(dtype, shape);
    std::optional<OutputFile> output;
    std::array<char, 4096> temporary{};
    if (channel.rank() == 0) {
        output.emplace(path, true);
        output->require_room(header.size() + shape.size() * dtype.size());
        output->unbuffer();
        output->write(header);
        output->temporary().copy(temporary.data(), temporary.size() - 1);
    }
    channel.broadcast(std::as_writable_bytes(std::span(temporary)));
    channel.together(fmt::format("saving {} of shape {}", dtype, shape), [&] {
        const AnyView items = view_of(value.local, "save");
        if (items.size() == 0) return;
        SharedFile shared(temporary.data(), path);
        std::uint64_t offset =
            header.size() + value.partition.first() * (items.size() / items.shape()[0]) * dtype.size();
        in_host_chunks(items, [&](std::span<const std::byte> bytes) {
            shared.write(offset, bytes);
            offset += bytes.size();
        });
        shared.flush_and_close();
    });
    if (output) output->commit();
}

void save_shards(const std::string& path, const Shard& value) {
    on_shards(fmt::format("save to '{}'", path), value, [&] { write_shards(path, value, value.shape()); });
}

}  // namespace clave::detail
