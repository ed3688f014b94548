#include <clave/sources.hpp>

#include "core/size.hpp"
#include "formats/arrays.hpp"
#include "formats/mtx_reader.hpp"
#include "formats/spread.hpp"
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
AnyArray read_dense(const Device& device, MtxReader& reader, std::vector<Spread>* columns = nullptr) {
    const std::uint64_t width = reader.shape()[1];
    Array<T> array =
        Array<T>::uninitialized(device, reader.is_vector() ? Shape(reader.shape()[0]) : reader.shape());
    if (columns != nullptr && !array.empty()) columns->resize(to_size(reader.shape()[0] == 1 ? 1 : width));
    bool is_huge = false;
    {
        const auto items = array.map_write();
        std::fill(items.begin(), items.end(), T{0});
        while (const auto entry = reader.next()) {
            items[entry->row * width + entry->column] = value_as<T>(reader, *entry);
            if (columns != nullptr) (*columns)[entry->column % columns->size()].add(entry->value);
            is_huge = is_huge || (reader.field() == MtxReader::Field::natural && entry->whole < 0);
        }
    }
    AnyArray result = std::move(array).release();
    return is_huge ? result.view().as(ScalarType::uint64).clone() : std::move(result);
}

template <class T>
AnySparseMatrix read_sparse(const Device& device, MtxReader& reader, Spread* spread = nullptr) {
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
        if (spread != nullptr) spread->add(entry->value);
    }
    return AnySparseMatrix::from_triplets(reader.shape(), upload(device, rows), upload(device, columns),
                                          upload(device, values));
}

}  // namespace

AnyArray load_dense_mtx(const Device& device, const std::string& path, const LoadOptions& options) {
    MtxReader reader(path, options);
    if (reader.is_coordinate()) {
        fail<FileError>(
            "cannot load '{}' as an array: it holds a sparse matrix, which is never made dense; "
            "use it with @ in clave eval, or read it with SparseMatrix::load",
            path);
    }
    if (reader.field() != MtxReader::Field::real) return read_dense<std::int64_t>(device, reader);
    if (options.real == ScalarType::float32) return read_dense<float>(device, reader);
    if (!narrows_unasked(device, options)) return read_dense<double>(device, reader);
    std::vector<Spread> columns;
    AnyArray array = read_dense<float>(device, reader, &columns);
    for (std::size_t i = 0; i < columns.size(); ++i) {
        if (columns[i].is_lost()) columns[i].refuse(fmt::format("{}, column {}", path, i + 1), options);
    }
    return array;
}

}  // namespace detail

AnySparseMatrix AnySparseMatrix::load(const Device& device, const std::string& path, DType dtype,
                                      Observer* observer) {
    detail::require_sparse_type("SparseMatrix::load", device, dtype);
    return load_sparse(device, path, {.real = dtype.scalar(), .observer = observer});
}

AnySparseMatrix load_sparse(const Device& device, const std::string& path, const LoadOptions& options) {
    using namespace detail;
    const bool narrows = narrows_unasked(device, options);
    if (!narrows) require_sparse_type("load_sparse", device, options.real);
    MtxReader reader(path, options);
    if (!narrows && options.real == ScalarType::float64) return read_sparse<double>(device, reader);
    Spread spread;
    AnySparseMatrix matrix = read_sparse<float>(device, reader, narrows ? &spread : nullptr);
    if (spread.is_lost()) spread.refuse(path, options);
    return matrix;
}

bool is_sparse_file(const std::string& path) {
    return detail::format_of(path) == ".mtx" && detail::MtxReader(path, {}).is_coordinate();
}

}  // namespace clave
