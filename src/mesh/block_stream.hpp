#pragma once

#include "core/file.hpp"
#include "mesh/block.hpp"

#include <functional>
#include <string>

namespace clave::detail {

/// The size at which a reader ends a block. A quarter of it is a tenth slower, and more is no faster.
inline constexpr std::size_t block_bytes = 1 << 20;

/// Fills a block from where the last one ended, and gives the offset of the first byte that it did not take.
/// The block comes with that start as its `offset`, and with no points or normals.
using BlockReader = std::function<std::uint64_t(Block&)>;

/// Copies a binary file through `transform_block`, in bounded memory. One block is read, and one written, at
/// a time and in order, while others are transformed.
void stream_blocks(const MeshTransform& transform, const InputFile& input, const std::string& output,
                   std::uint64_t points, const BlockReader& read);

/// Reads so many bytes at the block's offset, or as many as are left.
void fill_block(const InputFile& input, Block& block, std::uint64_t size);

}  // namespace clave::detail
