#include "io/mtx.hpp"

#include <clave/sources.hpp>

#include "io/mtx_reader.hpp"
#include "ops/sparse/csr.hpp"

#include <algorithm>
#include <cmath>
#include <type_traits>
#include <vector>

namespace clave {
namespace detail {
namespace {

template <class T>
T value_as(const MtxReader& reader, const MtxReader::Entry& entry) {
    if constexpr (std::is_integral_v<T>) {
        return entry.whole;
    } else {
        const auto value = static_cast<T>(entry.value);
        if (std::isinf(value) && !std::isinf(entry.value))
            reader.refuse("{} is too large for {}", entry.value, dtype_of<T>());
        return value;
    }
}

template <class T>
AnyArray read_dense(const Device& device, MtxReader& reader) {
    const std::uint64_t width = reader.shape()[1];
    Array<T> array = Array<T>::uninitialized(device, reader.shape());
    bool is_huge = false;
    {
        const auto items = array.map_write();
        std::fill(items.begin(), items.end(), T{0});
        while (const auto entry = reader.next()) {
            items[entry->row * width + entry->column] = value_as<T>(reader, *entry);
            is_huge = is_huge || (reader.field() == MtxReader::Field::natural && entry->whole < 0);
        }
    }
    AnyArray result = std::move(array).release();
    return is_huge ? result.view().as(ScalarType::uint64).clone() : std::move(result);
}

template <class T>
AnySparseMatrix read_sparse(const Device& device, MtxReader& reader) {
    std::vector<std::int64_t> rows;
    std::vector<std::int64_t> columns;
    std::vector<T> values;
    if (reader.is_coordinate()) {
        rows.reserve(reader.most_entries());
        columns.reserve(reader.most_entries());
        values.reserve(reader.most_entries());
    }
    while (const auto entry = reader.next()) {
        if (!reader.is_coordinate() && entry->value == 0) continue;
        rows.push_back(static_cast<std::int64_t>(entry->row));
        columns.push_back(static_cast<std::int64_t>(entry->column));
        values.push_back(value_as<T>(reader, *entry));
    }
    return AnySparseMatrix::from_triplets(reader.shape(), upload(device, rows), upload(device, columns),
                                          upload(device, values));
}

}  // namespace

AnyArray load_dense_mtx(const Device& device, const std::string& path, const LoadOptions& options) {
    MtxReader reader(path, options.observer);
    if (reader.is_coordinate()) {
        fail<FileError>(
            "cannot load '{}' as an array: it holds a sparse matrix, which is never made dense; "
            "use it with @ in clave eval, or read it with SparseMatrix::load",
            path);
    }
    if (reader.field() != MtxReader::Field::real) return read_dense<std::int64_t>(device, reader);
    return options.real == ScalarType::float64 ? read_dense<double>(device, reader)
                                               : read_dense<float>(device, reader);
}

}  // namespace detail

AnySparseMatrix AnySparseMatrix::load(const Device& device, const std::string& path, DType dtype,
                                      Observer* observer) {
    detail::require_sparse_type("SparseMatrix::load", device, dtype);
    detail::MtxReader reader(path, observer);
    return dtype == ScalarType::float32 ? detail::read_sparse<float>(device, reader)
                                        : detail::read_sparse<double>(device, reader);
}

bool is_sparse_file(const std::string& path) {
    return detail::extension_of(path) == ".mtx" && detail::MtxReader(path).is_coordinate();
}

}  // namespace clave
