#include <clave/any_expr.hpp>
#include <clave/host_array.hpp>

#include "core/fail.hpp"
#include "core/math.hpp"
#include "core/meter.hpp"
#include "core/thread_pool.hpp"
#include "formats/arrays.hpp"
#include "formats/item_text.hpp"
#include "formats/npy_file.hpp"
#include "formats/stream/gzip.hpp"

#include <algorithm>
#include <atomic>
#include <vector>

namespace clave::detail {
namespace {

class NpyData {
public:
    NpyData(const std::string& path, Observer* observer)
        : file_(path), meter_{observer, "reading " + path, file_.data_bytes()} {}

    const NpyHeader& header() const { return file_.header(); }

    /// Fills a contiguous view with the next items. One core cannot copy from the system's cache as fast as
    /// memory takes it, so several do: straight into the array where the device shares the host's memory, and
    /// else each through a pinned chunk.
    void read_into(const AnyView& target) {
        const std::size_t item_size = header().dtype.size();
        const AnyView items = target.reshape(target.size());
        const std::uint64_t step = std::min<std::uint64_t>((2 << 20) / item_size, items.size());
        if (step == 0) return;
        const std::uint64_t chunks = divide_up(items.size(), step);
        const bool in_place = chunks == 1 || target.device().info().unified_memory;
        const AnyMapping mapping = in_place ? items.map_write() : AnyMapping();
        std::atomic<std::uint64_t> next = 0;
        run_in_parallel(std::min<std::uint64_t>(chunks / 4, 8), [&](bool is_caller) {
            try {
                HostArray<std::byte> pinned(target.device(), in_place ? 0 : step * item_size);
                for (std::uint64_t chunk = 0; (chunk = next++) < chunks;) {
                    const std::uint64_t first = chunk * step;
                    const AnyView piece = items.slice(first, std::min(first + step, items.size()));
                    char* const host = in_place ? static_cast<char*>(mapping.data()) + first * item_size
                                                : reinterpret_cast<char*>(pinned.data());
                    const std::span bytes(host, piece.size() * item_size);
                    file_.read(done_ + first * item_size, bytes);
                    if (!in_place) piece.copy_from(std::as_bytes(bytes));
                    if (is_caller) meter_.report(done_ + first * item_size);
                }
            } catch (...) {
                next = chunks;
                throw;
            }
        });
        meter_.report(done_ += items.size() * item_size);
    }

private:
    NpyFile file_;
    Meter meter_;
    std::uint64_t done_ = 0;  ///< bytes
};

/// The same from bytes that come only in order.
class NpyStream {
public:
    explicit NpyStream(ByteSource& source) : source_(source), header_(read_npy_header(source)) {}

    const NpyHeader& header() const { return header_; }

    void read_into(const AnyView& target) {
        const std::size_t item_size = header_.dtype.size();
        const AnyView items = target.reshape(target.size());
        const std::uint64_t step = std::min<std::uint64_t>((2 << 20) / item_size, items.size());
        std::vector<char> host(step * item_size);
        for (std::uint64_t first = 0; first < items.size(); first += step) {
            const AnyView piece = items.slice(first, std::min(first + step, items.size()));
            const auto bytes = std::span(host).first(piece.size() * item_size);
            if (source_.read(bytes) != bytes.size())
                fail<FileError>("'{}' is truncated: its header promises shape {}", source_.name(),
                                header_.shape);
            header_.to_host(bytes);
            piece.copy_from(std::as_bytes(bytes));
        }
    }

private:
    ByteSource& source_;
    NpyHeader header_;
};

AnyArray read_npy(const Device& device, auto data) {
    const NpyHeader& header = data.header();
    AnyArray array = AnyArray::uninitialized(device, header.dtype, header.shape);
    std::vector<std::uint64_t> extents(header.shape.begin(), header.shape.end());
    std::erase(extents, 1);
    if (!header.fortran_order || extents.size() < 2 || array.size() == 0) {
        data.read_into(array);
        return array;
    }
    // The file holds the transpose, which comes in slabs, so that the array is never held twice.
    const AnyView stored = array.view().reshape(Shape(extents)).transpose();
    const std::uint64_t length = extents.back();
    const std::uint64_t step = array.size() < 1 << 20 ? length : divide_up(length, 4);
    AnyArray slab = AnyArray::uninitialized(device, header.dtype, stored.slice(0, step).shape());
    for (std::uint64_t first = 0; first < length; first += step) {
        const std::uint64_t count = std::min(step, length - first);
        data.read_into(slab.view().slice(0, count));
        stored.slice(first, first + count).transpose().assign(slab.view().slice(0, count).transpose());
    }
    return array;
}

}  // namespace

AnyArray load_npy(const Device& device, const std::string& path, Observer* observer) {
    if (extension_of(path) == ".gz") return load_npy(device, *gunzipped(open_source(path, observer), false));
    return read_npy(device, NpyData(path, observer));
}

AnyArray load_npy(const Device& device, ByteSource& source) {
    AnyArray array = read_npy(device, NpyStream(source));
    // This also reaches gzip's checksum.
    if (!source.peek(1).empty()) {
        fail<FileError>("'{}' has bytes after its array of shape {}; it is damaged or holds several arrays",
                        source.name(), array.shape());
    }
    return array;
}

void write_npy(const AnyView& items, const WriteBytes& write) {
    write(make_npy_header(items.dtype(), items.shape()));
    in_host_chunks(items, [&](std::span<const std::byte> bytes) {
        write({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
    });
}

void save_npy(const std::string& path, const AnyView& items) {
    FileSink file(path);
    file.reserve(make_npy_header(items.dtype(), items.shape()).size() + items.size() * items.dtype().size());
    write_npy(items, [&](std::string_view bytes) { file.write(bytes); });
    file.commit();
}

}  // namespace clave::detail
