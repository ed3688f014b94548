#include "core/fail.hpp"
#include "formats/arrays.hpp"
#include "formats/item_text.hpp"
#include "formats/mtx_reader.hpp"
#include "formats/stream/gzip.hpp"
#include "ops/sparse/csr.hpp"

namespace clave {
namespace {

const char* field_of(DType dtype) {
    if (dtype.is_inexact()) return dtype.is_complex() ? "complex" : "real";
    // The name for uint64 is SciPy's; the specification's integers are signed.
    return dtype == ScalarType::uint64 ? "unsigned-integer" : "integer";
}

/// Ends an entry's line.
void append_value(std::string& text, DType dtype, const std::byte* item) {
    const DType part = detail::part_type(dtype.scalar());
    for (std::size_t at = 0; at < dtype.size(); at += part.size()) {
        detail::append_number(text, Number(part, item + at));
        text += at + part.size() < dtype.size() ? ' ' : '\n';
    }
}

}  // namespace

void detail::save_dense_mtx(const std::string& path, const AnyView& items) {
    const Shape& shape = items.shape();
    const DType dtype = items.dtype();
    if (shape.rank() > 2 || !dtype.is_number())
        fail("save: a Matrix Market file cannot hold {} of shape {}; use a .npy file", dtype, shape);
    FileSink file(path);
    file.write(
        fmt::format("%%MatrixMarket matrix array {} general\n{}{} {}\n", field_of(dtype),
                    shape.rank() == 2 && shape[1] == 1 ? std::string(MtxReader::matrix_comment) + '\n' : "",
                    shape.rank() == 0 ? 1 : shape[0], shape.rank() == 2 ? shape[1] : 1));
    in_host_chunks(
        items.transpose(),
        [&](std::span<const std::byte> bytes) {
            std::string text;
            for (std::size_t i = 0; i < bytes.size(); i += dtype.size()) append_value(text, dtype, &bytes[i]);
            file.write(text);
        },
        numbers_per_write);
    file.commit();
}

void save(const std::string& path, const AnySparseMatrix& matrix) {
    using namespace detail;
    const Csr& csr = csr_of(matrix, "save");
    if (format_of(path) != ".mtx")
        fail<FileError>("cannot write '{}': the name of a sparse matrix's file ends in .mtx or .mtx.gz",
                        path);
    FileSink file(path);
    file.write(fmt::format("%%MatrixMarket matrix coordinate {} general\n{} {} {}\n",
                           field_of(matrix.dtype()), csr.shape[0], csr.shape[1], csr.nonzeros));
    const auto to_host = [](const AnyExpr& indices) {
        return Expr<std::uint64_t>(indices.cast(ScalarType::uint64)).to_vector();
    };
    const std::vector<std::uint64_t> offsets = to_host(csr.offsets);
    const std::vector<std::uint64_t> columns = to_host(csr.plain_columns());
    std::uint64_t entry = 0;
    std::uint64_t row = 0;  // from 1, as the file counts
    in_host_chunks(
        csr.values.slice(0, csr.nonzeros),
        [&](std::span<const std::byte> bytes) {
            std::string text;
            for (std::size_t i = 0; i < bytes.size(); i += matrix.dtype().size(), ++entry) {
                while (offsets[row] <= entry) ++row;
                fmt::format_to(std::back_inserter(text), "{} {} ", row, columns[entry] + 1);
                append_value(text, csr.values.dtype(), &bytes[i]);
            }
            file.write(text);
        },
        numbers_per_write);
    file.commit();
}

}  // namespace clave
