// The layout of a plain C++ struct, from the members that <clave/aggregate.hpp> notes.

#include "types/structs.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <memory>
#include <string>
#include <vector>

namespace clave::detail {
namespace {

/// `size` bytes of `room`, which is made large enough. A member of a packed struct may ask for more alignment
/// than the struct has, but not for more than its size.
char* aligned_zeros(std::vector<char>& room, std::size_t size) {
    const std::size_t alignment = std::bit_floor(size);
    room.resize(size + alignment);
    void* start = room.data();
    std::size_t space = room.size();
    return static_cast<char*>(std::align(alignment, size, start, space));
}

DType member_type(MemberKind kind, std::size_t size) {
    if (kind == MemberKind::opaque || size > 8) return DType::structure(size);
    if (kind == MemberKind::boolean) return ScalarType::boolean;
    if (kind != MemberKind::real) return integer_type(size, kind != MemberKind::unsigned_integer);
    if (size == 2) return DType::structure(size);
    return size == 4 ? ScalarType::float32 : ScalarType::float64;
}

}  // namespace

/// Each member is given a mark of bytes that are 1. A number is marked all through, so that a bit-field shows
/// by losing some. Other types may have few valid values, so only their first byte is marked.
class MemberLog {
public:
    explicit MemberLog(std::size_t size) : value_(aligned_zeros(room_, size)) {}

    const void* note(MemberKind kind, std::size_t size) {
        if (size == 0) return value_;
        const bool is_number = kind != MemberKind::opaque && kind != MemberKind::enumeration && size <= 8;
        members_.push_back({member_type(kind, size), is_number ? size : 1});
        std::memset(value_, 0, size);
        return std::memset(value_, 1, members_.back().marked);
    }

    /// The members in a struct's bytes, or nothing if one is not there. `is_whole` if it has no others.
    std::vector<Field> locate(std::string_view bytes, bool is_whole) const {
        std::vector<Field> fields;
        std::size_t end = 0;
        const auto add = [&](DType dtype, std::size_t offset) {
            fields.push_back({std::to_string(fields.size()), dtype, offset});
            end = offset + dtype.size();
        };
        for (const auto& [dtype, marked] : members_) {
            const std::size_t offset = bytes.find(std::string(marked, 1), end);
            if (offset == std::string_view::npos || offset + dtype.size() > bytes.size()) return {};
            add(dtype, offset);
        }
        if (!is_whole && end < bytes.size()) add(DType::structure(bytes.size() - end), end);
        const auto is_number = [](const Field& field) { return field.dtype.is_number(); };
        return std::any_of(fields.begin(), fields.end(), is_number) ? fields : std::vector<Field>();
    }

private:
    struct Member {
        DType dtype;
        std::size_t marked;
    };

    std::vector<char> room_;
    char* value_;
    std::vector<Member> members_;
};

const void* note_member(MemberLog& log, MemberKind kind, std::size_t size) { return log.note(kind, size); }

DType plain_struct(std::size_t size, bool (*note_members)(void*, MemberLog&)) {
    if (size > largest_described_struct) return DType::structure(size);
    std::vector<char> room;
    char* const object = aligned_zeros(room, size);
    MemberLog log(size);
    const bool is_whole = note_members(object, log);
    return with_unnamed_fields(size, log.locate({object, size}, is_whole));
}

}  // namespace clave::detail
