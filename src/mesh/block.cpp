#include "mesh/block.hpp"

#include "core/fail.hpp"
#include "mesh/stored_number.hpp"
#include "types/types.hpp"

namespace clave::detail {
namespace {

std::string place_of(const Block& block, std::size_t offset, const std::string& path) {
    return fmt::format("byte {} of '{}'", block.offset + offset, path);
}

// Nearly every file has x, y and z side by side as floats. These are taken a vertex to a vector, whose
// fourth lane is whatever follows.
using Float4 [[gnu::vector_size(16)]] = float;
using Bits4 [[gnu::vector_size(16)]] = std::int32_t;
using Double4 [[gnu::vector_size(32)]] = double;

/// How many of the triples can go that way. The last never does, since nothing need follow it.
std::size_t vector_count(const Block& block, const Triples& triples) {
    const auto [x, y, z] = triples.offsets;
    constexpr ScalarType type = ScalarType::float32;
    const bool fits = block.order == std::endian::native && y == x + 4 && z == x + 8 &&
                      triples.types == std::array{type, type, type};
    return fits ? triples.count - 1 : 0;
}

void gather_vectors(const char* at, std::size_t stride, std::size_t count, double* xyz) {
    for (std::size_t i = 0; i < count; ++i, at += stride) {
        const auto wide = __builtin_convertvector(load_number<Float4>(at, std::endian::native), Double4);
        std::memcpy(xyz + 3 * i, &wide, sizeof wide);
    }
}

/// Gives whether every result is finite. If not, the triples must be stored again, one number at a time.
bool scatter_vectors(const double* xyzw, char* at, std::size_t stride, std::size_t count) {
    Bits4 all_finite = ~Bits4{};
    for (std::size_t i = 0; i < count; ++i, at += stride) {
        Double4 wide;
        std::memcpy(&wide, xyzw + 4 * i, sizeof wide);
        const Float4 moved = __builtin_convertvector(wide, Float4) + 0.0F;  // never -0
        const auto old = load_number<Float4>(at, std::endian::native);
        const Bits4 finite = moved * 0.0F == 0.0F;
        const Float4 result = (finite & (moved != old)) ? moved : old;
        std::memcpy(at, &result, 3 * sizeof(float));
        all_finite &= finite;
    }
    return (all_finite[0] & all_finite[1] & all_finite[2]) != 0;
}

void gather(const Block& block, const std::vector<Triples>& all, VertexBatch& batch) {
    std::size_t count = 0;
    for (const Triples& triples : all) count += triples.count;
    batch.before.resize(3 * count);
    double* xyz = batch.before.data();
    for (const Triples& triples : all) {
        const std::size_t done = vector_count(block, triples);
        gather_vectors(&block.bytes[triples.offsets[0]], triples.stride, done, xyz);
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const char* const first = &block.bytes[triples.offsets[axis]];
            visit_type(triples.types[axis], [&]<class T>(T) {
                for (std::size_t i = done; i < triples.count; ++i) {
                    xyz[3 * i + axis] =
                        static_cast<double>(load_number<T>(first + i * triples.stride, block.order));
                }
            });
        }
        xyz += 3 * triples.count;
    }
}

/// Stores one axis of some triples, and gives the place of the first number that does not fit.
template <class T>
const char* scatter_numbers(const double* xyzw, Attribute attribute, std::endian order, char* at,
                            std::size_t stride, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i, at += stride) {
        const std::optional<T> stored = stored_as<T>(xyzw[4 * i], attribute);
        if (!stored) return at;
        const T old = load_number<T>(at, order);
        if (old != *stored && !(std::isnan(old) && std::isnan(*stored))) store_number(*stored, at, order);
    }
    return nullptr;
}

void scatter(Block& block, Attribute attribute, VertexBatch& batch, const std::string& path) {
    std::size_t first = 0;
    for (const Triples& triples : attribute == Attribute::point ? block.points : block.normals) {
        const std::size_t stride = triples.stride;
        std::size_t done = vector_count(block, triples);
        if (!scatter_vectors(&batch.after[4 * first], &block.bytes[triples.offsets[0]], stride, done))
            done = 0;
        if (attribute == Attribute::point) {
            check_finite(batch, first + done, first + triples.count, [&](std::size_t i) {
                return "the vertex at " + place_of(block, triples.offsets[0] + (i - first) * stride, path);
            });
        }
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const double* const values = &batch.after[4 * (first + done) + axis];
            char* const at = &block.bytes[triples.offsets[axis] + done * stride];
            const char* const misfit = visit_type(triples.types[axis], [&]<class T>(T) {
                return scatter_numbers<T>(values, attribute, block.order, at, stride, triples.count - done);
            });
            if (misfit == nullptr) continue;
            refuse_to_store(place_of(block, misfit - block.bytes.data(), path),
                            values[4 * ((misfit - at) / stride)], triples.types[axis]);
        }
        first += triples.count;
    }
}

}  // namespace

void transform_block(const MeshTransform& transform, Block& block, VertexBatch& batch,
                     RoundingCheck& rounding, const std::string& path) {
    if (!block.points.empty()) {
        gather(block, block.points, batch);
        transform.transform_points(batch);
        scatter(block, Attribute::point, batch, path);
        std::size_t first = 0;
        for (const Triples& triples : block.points) {
            rounding.add(batch, first, first + triples.count, triples.types);
            first += triples.count;
        }
    }
    if (!block.normals.empty() && transform.changes_normals()) {
        gather(block, block.normals, batch);
        transform.transform_normals(batch);
        scatter(block, Attribute::normal, batch, path);
    }
}

void reverse_corners(char* first, std::size_t corners, std::size_t size, std::size_t stride,
                     std::size_t count) {
    const auto swap_in_each = [&]<class Piece>(Piece, char* a, char* b) {
        for (std::size_t at = 0, end = count * stride, step = stride; at < end; at += step) {
            const auto piece = load_number<Piece>(a + at, std::endian::native);
            std::memcpy(a + at, b + at, sizeof piece);
            std::memcpy(b + at, &piece, sizeof piece);
        }
    };
    for (std::size_t i = 1; 2 * i < corners; ++i) {
        char* const a = first + i * size;
        char* const b = first + mirrored_corner(i, corners) * size;
        std::size_t done = 0;
        for (; done + 4 <= size; done += 4) swap_in_each(std::uint32_t{}, a + done, b + done);
        for (; done < size; ++done) swap_in_each(char{}, a + done, b + done);
    }
}

}  // namespace clave::detail
