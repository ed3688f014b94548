#pragma once

#include <clave/mpi/io.hpp>

#include "formats/npy_file.hpp"

namespace clave::detail {

/// This rank's even share of a file's rows. It goes within `together`.
OwnedShard read_shard(const mpi::Group& group, const NpyFile& file);

/// Saves the shards' items in a shape of their size. It goes within `together`.
void write_shards(const std::string& path, const Shard& value, const Shape& shape);

}  // namespace clave::detail
