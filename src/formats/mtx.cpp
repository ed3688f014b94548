#include <clave/sources.hpp>

#include "core/size.hpp"
#include "formats/arrays.hpp"
#include "formats/mtx_reader.hpp"
#include "formats/spread.hpp"
#include "ops/sparse/csr.hpp"
#include "types/types.hpp"

#include <algorithm>
#include <cmath>
#include <type_traits>
#include <vector>

namespace clave {
namespace detail {
namespace {

template <class T>
T rounded_value(const MtxReader& reader, double exact) {
    const auto value = static_cast<T>(exact);
    if (std::isinf(static_cast<double>(value)) && !std::isinf(exact))
        reader.refuse("{} is too large for {}", exact, dtype_of<T>());
    return value;
}

template <class T>
T value_as(const MtxReader& reader, const MtxReader::Entry& entry) {
    if constexpr (std::is_integral_v<T>) {
        return entry.whole;
    } else if constexpr (ComplexType<T>) {
        using Part = typename T::value_type;
        return {rounded_value<Part>(reader, entry.value), rounded_value<Part>(reader, entry.imaginary)};
    } else {
        return rounded_value<T>(reader, entry.value);
    }
}

/// Those of a column's real and imaginary parts.
struct Spreads {
    void add(const MtxReader::Entry& entry) {
        real.add(entry.value);
        imaginary.add(entry.imaginary);
    }
    const ColumnSpread* lost() const {
        return real.is_lost() ? &real : (imaginary.is_lost() ? &imaginary : nullptr);
    }

    ColumnSpread real;
    ColumnSpread imaginary;
};

/// Calls `read` with a zero of a float or complex type.
auto with_inexact_type(ScalarType scalar, auto read) {
    switch (scalar) {
        case ScalarType::float16: return read(half());
        case ScalarType::bfloat16: return read(bfloat16());
        case ScalarType::float32: return read(0.0F);
        case ScalarType::complex64: return read(std::complex<float>());
        case ScalarType::complex128: return read(std::complex<double>());
        default: return read(0.0);
    }
}

/// The type of a file's values, once they are fractions.
ScalarType value_type_of(const Device& device, const MtxReader& reader, const LoadOptions& options) {
    const ScalarType real = narrows_unasked(device, options) ? ScalarType::float32 : options.real;
    return reader.field() == MtxReader::Field::complex ? complex_type(real) : real;
}

template <class T>
AnyArray read_dense(const Device& device, MtxReader& reader, std::vector<Spreads>* columns = nullptr) {
    const std::uint64_t width = reader.shape()[1];
    Array<T> array =
        Array<T>::uninitialized(device, reader.is_vector() ? Shape(reader.shape()[0]) : reader.shape());
    if (columns != nullptr && !array.empty()) columns->resize(to_size(reader.shape()[0] == 1 ? 1 : width));
    bool is_huge = false;
    {
        const auto items = array.map_write();
        std::fill(items.begin(), items.end(), T{});
        while (const auto entry = reader.next()) {
            items[entry->row * width + entry->column] = value_as<T>(reader, *entry);
            if (columns != nullptr) (*columns)[entry->column % columns->size()].add(*entry);
            is_huge = is_huge || (reader.field() == MtxReader::Field::natural && entry->whole < 0);
        }
    }
    AnyArray result = std::move(array).release();
    return is_huge ? result.view().as(ScalarType::uint64).clone() : std::move(result);
}

template <class T>
AnySparseMatrix read_sparse(const Device& device, MtxReader& reader, Spreads* spreads = nullptr) {
    std::vector<std::int64_t> rows;
    std::vector<std::int64_t> columns;
    std::vector<T> values;
    if (reader.is_coordinate()) {
        rows.reserve(reader.most_entries());
        columns.reserve(reader.most_entries());
        values.reserve(reader.most_entries());
    }
    while (const auto entry = reader.next()) {
        if (!reader.is_coordinate() && entry->value == 0 && entry->imaginary == 0) continue;
        rows.push_back(static_cast<std::int64_t>(entry->row));
        columns.push_back(static_cast<std::int64_t>(entry->column));
        values.push_back(value_as<T>(reader, *entry));
        if (spreads != nullptr) spreads->add(*entry);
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
    if (reader.field() == MtxReader::Field::integer || reader.field() == MtxReader::Field::natural)
        return read_dense<std::int64_t>(device, reader);
    std::vector<Spreads> columns;
    AnyArray array = with_inexact_type(value_type_of(device, reader, options), [&]<class T>(T) {
        return read_dense<T>(device, reader, narrows_unasked(device, options) ? &columns : nullptr);
    });
    for (std::size_t i = 0; i < columns.size(); ++i) {
        if (const ColumnSpread* lost = columns[i].lost())
            lost->refuse(fmt::format("{}, column {}", path, i + 1), options);
    }
    return array;
}

}  // namespace detail

AnySparseMatrix AnySparseMatrix::load(const Device& device, const std::string& path, DType dtype,
                                      Observer* observer) {
    using namespace detail;
    require_sparse_type("SparseMatrix::load", device, dtype);
    MtxReader reader(path, {.observer = observer});
    if (reader.field() == MtxReader::Field::complex && !dtype.is_complex())
        fail<FileError>("'{}' holds complex numbers, which {} cannot; read it as {}", path, dtype,
                        DType(complex_type(dtype.scalar())));
    return with_inexact_type(dtype.scalar(), [&]<class T>(T) { return read_sparse<T>(device, reader); });
}

AnySparseMatrix load_sparse(const Device& device, const std::string& path, const LoadOptions& options) {
    using namespace detail;
    const bool narrows = narrows_unasked(device, options);
    if (!narrows) require_sparse_type("load_sparse", device, options.real);
    MtxReader reader(path, options);
    Spreads spreads;
    AnySparseMatrix matrix = with_inexact_type(value_type_of(device, reader, options), [&]<class T>(T) {
        return read_sparse<T>(device, reader, narrows ? &spreads : nullptr);
    });
    if (const ColumnSpread* lost = spreads.lost()) lost->refuse(path, options);
    return matrix;
}

bool is_sparse_file(const std::string& path) {
    return detail::format_of(path) == ".mtx" && detail::MtxReader(path, {}).is_coordinate();
}

}  // namespace clave
