#pragma once

// The formats of array files: which one a name asks for, and each one's reader and writer.

#include <clave/io.hpp>

#include "formats/stream/zip.hpp"

#include <string>
#include <vector>

namespace clave::detail {

/// The extension that names the format: `.csv` for x.CSV.gz too. A bare x.gz is `.txt`.
std::string format_of(const std::string& path);

/// Refuses a name whose ending `save` has no format for.
void require_array_name(const std::string& path);

AnyArray load_npy(const Device& device, const std::string& path, Observer* observer);
AnyArray load_npy(const Device& device, ByteSource& source);
void write_npy(const AnyView& items, const WriteBytes& write);
void save_npy(const std::string& path, const AnyView& items);

/// The array that `options.columns` names, or else the only one.
AnyArray load_npz(const Device& device, const std::string& path, const LoadOptions& options);
void save_npz(const std::string& path, std::vector<std::string> names, const std::vector<AnyView>& arrays);

/// A Matrix Market file in array format: `int64`, `uint64` where a value needs it, or `options.real` or its
/// complex type. One column is a vector.
AnyArray load_dense_mtx(const Device& device, const std::string& path, const LoadOptions& options);
/// A vector becomes one column.
void save_dense_mtx(const std::string& path, const AnyView& items);

/// With `joined`, the one name in `options.columns` may be several, between commas.
AnyArray load_table(const Device& device, const std::string& path, const LoadOptions& options, bool joined);
void save_table(const std::string& path, const AnyView& items, char separator);

}  // namespace clave::detail
