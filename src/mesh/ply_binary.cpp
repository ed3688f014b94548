// The records of a binary PLY file. Lists make them vary in size, but neighbours mostly agree, so they are
// taken in runs of one layout.

#include "core/fail.hpp"
#include "mesh/block_stream.hpp"
#include "mesh/ply.hpp"
#include "types/types.hpp"

#include <algorithm>

namespace clave::detail {
namespace {

double number_at(const char* at, ScalarType type, std::endian order) {
    return visit_type(type, [&]<class T>(T) { return static_cast<double>(load_number<T>(at, order)); });
}

class BinaryReader {
public:
    BinaryReader(const InputFile& input, const PlyHeader& header, std::span<const PlyPlan> plans)
        : input_(input), header_(header), plans_(plans) {}

    std::uint64_t read(Block& block) {
        block.order = *header_.order;
        if (block.offset == 0) {
            fill_block(input_, block, header_.size);
        } else if (plans_.empty()) {
            read_padding(block);
        } else {
            return read_records(block);
        }
        return block.offset + block.bytes.size();
    }

private:
    /// Where one property's items lie in a record.
    struct Extent {
        std::size_t offset;
        std::size_t length;
        std::size_t item_size;
        std::size_t length_size;  ///< 0 unless it is a list
    };

    const PlyPlan& plan() const { return plans_.front(); }

    [[noreturn]] void refuse_truncated(std::uint64_t offset) const {
        fail<FileError>(
            "'{}' is truncated, or its header is wrong: '{}' {} of {} starts at byte {} and runs "
            "past the end, at {}",
            input_.path(), plan().element.name, done_ + 1, plan().element.count, offset, input_.size());
    }

    /// Anything else after the records means that the header does not describe them.
    void read_padding(Block& block) const {
        fill_block(input_, block, block_bytes);
        if (is_padding({block.bytes.data(), block.bytes.size()})) return;
        fail<FileError>(
            "'{}' has {} more bytes after byte {}, where its header says that it ends; the header "
            "is wrong, or the file was copied as text",
            input_.path(), input_.size() - block.offset, block.offset);
    }

    /// Lays out the record at `start`, and gives its end. An end past the block is only a lower bound.
    std::size_t measure(const Block& block, std::size_t start) {
        const std::uint64_t room = input_.size() - block.offset;
        extents_.clear();
        std::size_t at = start;
        for (const PlyProperty& property : plan().element.properties) {
            Extent extent{0, 1, DType(property.type).size(), 0};
            if (property.length_type) {
                extent.length_size = DType(*property.length_type).size();
                if (at + extent.length_size > room) refuse_truncated(block.offset + start);
                if (at + extent.length_size > block.bytes.size()) return at + extent.length_size;
                const double length = number_at(&block.bytes[at], *property.length_type, block.order);
                if (length < 0) {
                    fail<FileError>("byte {} of '{}': the list '{}' of '{}' has a length of {}",
                                    block.offset + at, input_.path(), property.name, plan().element.name,
                                    length);
                }
                extent.length = static_cast<std::size_t>(std::min(length, static_cast<double>(room)));
            }
            extent.offset = at + extent.length_size - start;
            at += extent.length_size + extent.length * extent.item_size;
            if (at > room) refuse_truncated(block.offset + start);
            extents_.push_back(extent);
        }
        return at;
    }

    /// How many records from `first` on, up to `most`, have lists of the same lengths as the first.
    std::size_t run_length(const char* first, std::size_t stride, std::size_t most) {
        length_bytes_.clear();
        for (const Extent& extent : extents_) {
            for (std::size_t i = extent.length_size; i > 0; --i) length_bytes_.push_back(extent.offset - i);
        }
        for (std::size_t count = 1; count < most && !length_bytes_.empty(); ++count) {
            for (const std::size_t at : length_bytes_) {
                if (first[count * stride + at] != first[at]) return count;
            }
        }
        return most;
    }

    void describe_run(Block& block, std::size_t start, std::size_t stride, std::size_t count) const {
        const std::vector<PlyProperty>& properties = plan().element.properties;
        for (const auto& [attribute, axes] : plan().triples) {
            Triples triples{{}, {}, stride, count};
            for (std::size_t axis = 0; axis < 3; ++axis) {
                triples.offsets[axis] = start + extents_[axes[axis]].offset;
                triples.types[axis] = properties[axes[axis]].type;
            }
            (attribute == Attribute::point ? block.points : block.normals).push_back(triples);
        }
        for (const std::size_t list : plan().normal_lists) {
            const std::size_t size = extents_[list].item_size;
            const ScalarType type = properties[list].type;
            for (std::size_t i = 0; i < plan().normal_count(list, extents_[list].length); ++i) {
                const std::size_t at = start + extents_[list].offset + 3 * i * size;
                block.normals.push_back({{at, at + size, at + 2 * size}, {type, type, type}, stride, count});
            }
        }
    }

    void reverse_faces(char* first, std::size_t stride, std::size_t count) const {
        const std::size_t corners = extents_[*plan().corners].length;
        for (std::size_t property = 0; property < extents_.size(); ++property) {
            const Extent list = extents_[property];
            if (list.length_size == 0) continue;
            const std::size_t size = list.item_size * plan().items_per_corner(property, list.length, corners);
            if (size != 0) reverse_corners(first + list.offset, corners, size, stride, count);
        }
    }

    void append_reversed_strips(std::string_view record, std::endian order, std::vector<char>& to) const {
        const PlyProperty& property = plan().element.properties[*plan().strips];
        const Extent list = extents_[*plan().strips];
        const auto item = [&](std::size_t i) { return record.data() + list.offset + i * list.item_size; };
        std::vector<double> indices(list.length);
        for (std::size_t i = 0; i < list.length; ++i) indices[i] = number_at(item(i), property.type, order);
        const std::vector<std::size_t> reversed = reversed_strips(indices);
        plan().require_strips_fit(reversed.size());

        to.insert(to.end(), record.data(), item(0));
        visit_type(*property.length_type, [&]<class T>(T) {
            store_number(static_cast<T>(reversed.size()), &to[to.size() - sizeof(T)], order);
        });
        for (const std::size_t i : reversed) to.insert(to.end(), item(i), item(i + 1));
        to.insert(to.end(), item(list.length), record.end());
    }

    std::uint64_t read_records(Block& block) {
        fill_block(input_, block, block_bytes);
        for (std::size_t end = 0; (end = measure(block, 0)) > block.bytes.size();) {
            fill_block(input_, block, end + block_bytes);
        }
        std::vector<char> strips;
        std::size_t start = 0;
        while (done_ < plan().element.count) {
            const std::size_t end = measure(block, start);
            if (end > block.bytes.size()) break;
            const std::size_t stride = end - start;
            char* const first = &block.bytes[start];
            const std::size_t most =
                std::min<std::uint64_t>(plan().element.count - done_, (block.bytes.size() - start) / stride);
            const std::size_t count = plan().strips ? 1 : run_length(first, stride, most);
            describe_run(block, start, stride, count);
            if (plan().corners) reverse_faces(first, stride, count);
            if (plan().strips) append_reversed_strips({first, stride}, block.order, strips);
            start += count * stride;
            done_ += count;
        }
        block.bytes.resize(start);
        if (plan().strips) block.bytes.swap(strips);
        if (done_ == plan().element.count) {
            plans_ = plans_.subspan(1);
            done_ = 0;
        }
        // The stream stops at the end of the file, and would not ask for the next element.
        if (!plans_.empty() && block.offset + start == input_.size()) refuse_truncated(input_.size());
        return block.offset + start;
    }

    const InputFile& input_;
    const PlyHeader& header_;
    std::span<const PlyPlan> plans_;  ///< those not finished
    std::uint64_t done_ = 0;          ///< records of the first plan
    std::vector<Extent> extents_;
    std::vector<std::size_t> length_bytes_;
};

}  // namespace

void transform_ply_binary(const MeshTransform& transform, const InputFile& input, const PlyHeader& header,
                          std::span<const PlyPlan> plans, const std::string& output) {
    BinaryReader reader(input, header, plans);
    std::uint64_t points = 0;
    for (const PlyPlan& plan : plans) {
        if (plan.has_points()) points += plan.element.count;
    }
    stream_blocks(transform, input, output, points, [&](Block& block) { return reader.read(block); });
}

}  // namespace clave::detail
