#pragma once

#include "mesh/rounding.hpp"
#include "mesh/transform.hpp"

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

namespace clave::detail {

/// Where evenly spaced points or normals lie in a block.
struct Triples {
    std::array<std::size_t, 3> offsets;
    std::array<ScalarType, 3> types;
    std::size_t stride;
    std::size_t count;
};

/// Some whole records of a binary file, and the numbers in them that a transform changes.
struct Block {
    std::uint64_t offset = 0;  ///< in the input
    std::vector<char> bytes;
    std::endian order = std::endian::little;
    std::vector<Triples> points;
    std::vector<Triples> normals;
};

/// Transforms the block's points and normals in place. A number that keeps its value keeps its bits.
void transform_block(const MeshTransform& transform, Block& block, VertexBatch& batch,
                     RoundingCheck& rounding, const std::string& path);

/// Makes the corners, of `size` bytes each, run the other way in each of `count` evenly spaced faces.
void reverse_corners(char* first, std::size_t corners, std::size_t size, std::size_t stride,
                     std::size_t count);

/// Swaps a number's bytes, unless `order` is the host's.
template <class T>
T in_order(T value, std::endian order) {
    if (order == std::endian::native) return value;
    if constexpr (sizeof(T) == 2)
        return std::bit_cast<T>(__builtin_bswap16(std::bit_cast<std::uint16_t>(value)));
    if constexpr (sizeof(T) == 4)
        return std::bit_cast<T>(__builtin_bswap32(std::bit_cast<std::uint32_t>(value)));
    if constexpr (sizeof(T) == 8)
        return std::bit_cast<T>(__builtin_bswap64(std::bit_cast<std::uint64_t>(value)));
    return value;
}

template <class T>
T load_number(const char* at, std::endian order) {
    T value;
    std::memcpy(&value, at, sizeof value);
    return in_order(value, order);
}

template <class T>
void store_number(T value, char* at, std::endian order) {
    value = in_order(value, order);
    std::memcpy(at, &value, sizeof value);
}

}  // namespace clave::detail
