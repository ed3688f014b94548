#pragma once

#include "core/file.hpp"
#include "io/block.hpp"

#include <functional>
#include <string>

namespace clave::detail {

/// The size at which a reader ends a block.
inline const std::size_t block_bytes = (getenv("X_B") ? atoi(getenv("X_B")) : 768) << 10;

/// Fills a block from where the last one ended, and gives the offset of the first byte that it did not take.
/// The block comes with that start as its `offset`, and with no points or normals.
using BlockReader = std::function<std::uint64_t(Block&)>;

/// Copies a binary file through `move_block`, in bounded memory. One block is read, and one written, at a
/// time and in order, while others are moved.
void stream_blocks(const Mover& mover, const InputFile& input, const std::string& output,
                   const BlockReader& read);

/// Reads so many bytes at the block's offset, or as many as are left.
void fill_block(const InputFile& input, Block& block, std::uint64_t size);

/// Whether the bytes are only what tools pad a file with: blanks, zeros and Ctrl-Z.
bool is_padding(std::string_view bytes);

}  // namespace clave::detail
