#include "io/block.hpp"

#include "core/fail.hpp"
#include "core/types.hpp"

namespace clave::detail {
namespace {

std::string place_of(const Block& block, std::size_t offset, const std::string& path) {
    return fmt::format("byte {} of '{}'", block.offset + offset, path);
}

/// Calls `visit` with a zero of each axis's type, the axis, its triples, and how many came before them.
void for_each_axis(const std::vector<Triples>& all, auto visit) {
    std::size_t first = 0;
    for (const Triples& triples : all) {
        for (std::size_t axis = 0; axis < 3; ++axis) {
            visit_type(triples.types[axis], [&](auto zero) { visit(zero, axis, triples, first); });
        }
        first += triples.count;
    }
}

void gather(const Block& block, const std::vector<Triples>& all, Batch& batch) {
    std::size_t count = 0;
    for (const Triples& triples : all) count += triples.count;
    batch.before.resize(3 * count);
    batch.is_float32 = true;
    for_each_axis(all, [&]<class T>(T, std::size_t axis, const Triples& triples, std::size_t first) {
        batch.is_float32 &= std::is_same_v<T, float>;
        const char* at = block.bytes.data() + triples.offsets[axis];
        double* const before = batch.before.data() + 3 * first + axis;
        for (std::size_t i = 0; i < triples.count; ++i, at += triples.stride) {
            before[3 * i] = static_cast<double>(load_number<T>(at, block.order));
        }
    });
}

void scatter(Block& block, Quantity quantity, const Batch& batch, const std::string& path) {
    const std::vector<Triples>& all = quantity == Quantity::point ? block.points : block.normals;
    // The triples and the order are copies, since a store of bytes might change anything else.
    for_each_axis(all, [&]<class T>(T, std::size_t axis, Triples triples, std::size_t first) {
        const std::endian order = block.order;
        char* at = block.bytes.data() + triples.offsets[axis];
        const double* const after = batch.after.data() + 4 * first + axis;
        for (std::size_t i = 0; i < triples.count; ++i, at += triples.stride) {
            const std::optional<T> stored = stored_as<T>(after[4 * i], quantity);
            if (!stored) {
                refuse_to_store(place_of(block, at - block.bytes.data(), path), after[4 * i], scalar_of<T>);
            }
            const T old = load_number<T>(at, order);
            if (old != *stored && !(std::isnan(old) && std::isnan(*stored))) store_number(*stored, at, order);
        }
    });
}

}  // namespace

void move_block(const Mover& mover, Block& block, Batch& batch, const std::string& path) {
    if (!block.points.empty()) {
        gather(block, block.points, batch);
        mover.move_points(batch, [&](std::size_t index) {
            auto triples = block.points.begin();
            for (; index >= triples->count; ++triples) index -= triples->count;
            return "the vertex at " + place_of(block, triples->offsets[0] + index * triples->stride, path);
        });
        scatter(block, Quantity::point, batch, path);
    }
    if (!block.normals.empty() && mover.turns_normals()) {
        gather(block, block.normals, batch);
        mover.turn_normals(batch);
        scatter(block, Quantity::normal, batch, path);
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
