#include <clave/io.hpp>

#include "core/fail.hpp"
#include "fusion/evaluate.hpp"
#include "io/mtx.hpp"
#include "io/npy_header.hpp"

#include <algorithm>
#include <vector>

namespace clave {
namespace {

using detail::fail;

/// Files pass through a host buffer of this size, so that an array is never held twice.
constexpr std::uint64_t chunk_bytes = 4 << 20;

/// Calls `move` with each piece of a contiguous view and as many host bytes.
void in_chunks(const AnyView& view, auto move) {
    const std::size_t item_size = view.dtype().size();
    const AnyView items = view.reshape(view.size());
    const std::uint64_t step = chunk_bytes / item_size;
    std::vector<std::byte> host(std::min(step, items.size()) * item_size);
    for (std::uint64_t first = 0; first < items.size(); first += step) {
        const AnyView piece = items.slice(first, std::min(first + step, items.size()));
        move(piece, std::span(host).first(piece.size() * item_size));
    }
}

void require_npy(const std::string& path, std::string_view verb) {
    if (detail::extension_of(path) != ".npy") {
        fail<FileError>("cannot {} '{}': arrays are kept in .npy files{}, and its name does not end so", verb,
                        path, verb == "load" ? " or unpacked .mtx files" : "");
    }
}

}  // namespace

AnyArray load(const Device& device, const std::string& path) {
    if (detail::extension_of(path) == ".mtx") return detail::load_dense_mtx(device, path);
    detail::InputFile file(path);
    require_npy(path, "load");
    const detail::NpyHeader header = read_npy_header(file);
    AnyArray array = AnyArray::uninitialized(device, header.dtype, header.shape);
    const std::size_t item_size = header.dtype.size();
    in_chunks(array, [&](const AnyView& piece, std::span<std::byte> host) {
        file.read(host);
        for (std::size_t i = 0; !header.swapped.empty() && i < host.size(); i += item_size) {
            for (const auto& [begin, end] : header.swapped)
                std::reverse(host.data() + i + begin, host.data() + i + end);
        }
        piece.copy_from(host);
    });
    if (!header.fortran_order || header.shape.rank() < 2) return array;
    return array.view().reshape(array.view().transpose().shape()).transpose().clone();
}

void save(const std::string& path, const AnyExpr& value) {
    require_npy(path, "write");
    if (!value.dtype().is_number() && !value.dtype().has_fields()) {
        fail(
            "save: items of {} are not numbers; view them as numbers with as<T>(), or name a struct's fields "
            "with CLAVE_STRUCT",
            value.dtype());
    }
    detail::OutputFile file(path);
    AnyView view = detail::view_of(value, "save");
    if (!view.is_contiguous()) view = view.clone();
    file.write(detail::make_npy_header(view.dtype(), view.shape()));
    in_chunks(view, [&](const AnyView& piece, std::span<std::byte> host) {
        piece.copy_to(host);
        file.write({reinterpret_cast<const char*>(host.data()), host.size()});
    });
    file.commit();
}

}  // namespace clave
