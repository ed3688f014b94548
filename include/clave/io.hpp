#pragma once

#include <clave/array.hpp>
#include <clave/mat4.hpp>
#include <clave/observer.hpp>

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace clave {

class AnySparseMatrix;

/// How `load` reads a file. What is left empty is worked out from the file, which is refused if that is not
/// certain.
struct LoadOptions {
    /// The names of a table's columns to read, in this order, or of one array in a .npz file.
    std::vector<std::string> columns{};
    /// The float type of a text file that has fractions, or of its complex numbers' parts. On a device
    /// without doubles `float32` stands in for `float64`, unless it would lose a column's spread.
    ScalarType real = ScalarType::float64;
    /// Gets the progress, and a count of the empty cells, which are NaN.
    Observer* observer = nullptr;
    /// What parts a table's cells: a sign such as `;`, or `tab`, `space`, or `none` for one column.
    std::string separator{};
    /// The decimal mark, `.` or `,`. The other one then groups thousands.
    std::string decimal{};
    /// How many lines stand above a table's data: titles, names and units. 0 says that there is no header.
    std::optional<std::uint64_t> header{};
    /// What starts a row to skip, in place of `#`, `%` and `//`; or `none`.
    std::string comment{};
    /// Of text without a byte order mark, as iconv names it: `cp1252`, `utf-16le`.
    std::string encoding{};
    /// For bindings to other languages: how a message writes one of these options with its value.
    std::function<std::string(std::string_view name, std::string_view value)> spell_option{};
};

/// Reads a .npy or .npz file, a Matrix Market .mtx file in array format, or a table: .csv, .tsv, .txt, .dat,
/// .xyz, or `-` for standard input. .gz may follow. `data.csv:a,b` picks columns, and `data.npz:a` an array.
/// NumPy's files keep their type, also a structured one.
CLAVE_API AnyArray load(const Device& device, const std::string& path);
CLAVE_API AnyArray load(const Device& device, const std::string& path, const LoadOptions& options);

/// Reads a Matrix Market file as a sparse matrix of `options.real`, or of what stands in for it. A complex
/// file gives the complex type that holds it.
CLAVE_API AnySparseMatrix load_sparse(const Device& device, const std::string& path,
                                      const LoadOptions& options = {});

/// Writes the format that the extension names, by rename, so that a failure leaves an older file whole.
CLAVE_API void save(const std::string& path, const AnyExpr& value);

/// An array, and its name in a .npz file.
struct NamedArray {
    std::string name;
    AnyExpr value;
};

/// Writes several arrays to one .npz file, in the same safe way.
CLAVE_API void save_arrays(const std::string& path, const std::vector<NamedArray>& arrays);

/// Writes any text, such as a report, in the same safe way.
CLAVE_API void save_text(const std::string& path, std::string_view text);

/// Moves the vertices of a .obj, .ply or .stl mesh or an (n, 3) .npy array and writes the same format, by
/// rename. Normals follow, a mirror keeps faces pointing outward, and every other byte of a mesh stays.
CLAVE_API void transform_file(const Device& device, const Mat4d& matrix, const std::string& input,
                              const std::string& output, Observer* observer = nullptr);

}  // namespace clave
