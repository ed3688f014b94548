#pragma once

// .npy files at a path that every rank reaches. Each call is collective.

#include <clave/eval_files.hpp>
#include <clave/mpi/sharded.hpp>

#include <string>

namespace clave::detail {

/// Refuses a file of another type.
CLAVE_API OwnedShard load_shard(const mpi::Group& group, const std::string& path, DType dtype);
CLAVE_API void save_shards(const std::string& path, const Shard& value);

}  // namespace clave::detail

namespace clave::mpi {

/// Each rank reads an even share of the rows. The file's items must be `T`.
template <Element T>
Sharded<T> load(const Group& group, const std::string& path) {
    return Sharded<T>(detail::load_shard(group, path, dtype_of<T>()));
}

/// Each rank writes its rows. The file gets its name once all have, so a failure leaves an older one whole.
template <ShardedOperand X>
void save(const std::string& path, const X& value) {
    detail::save_shards(path, value);
}

/// `clave::eval_files` with every array split over the group, on its devices and with no budget of memory.
/// Every rank gives the same text and bindings, and gets the whole result.
CLAVE_API AnyArray eval_files(const Group& group, std::string_view text,
                              const std::vector<FileBinding>& files, const FileEvalOptions& options = {});
/// The same into a file. Formats other than .npy are gathered, and written by the first rank.
CLAVE_API void eval_files_to(const Group& group, const std::string& output, std::string_view text,
                             const std::vector<FileBinding>& files, const FileEvalOptions& options = {});

}  // namespace clave::mpi
