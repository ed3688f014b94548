// Writes a host struct's layout as OpenCL C.

#include "core/fail.hpp"
#include "core/math.hpp"
#include "core/message.hpp"
#include "core/text.hpp"
#include "types/structs.hpp"
#include "types/types.hpp"

#include <algorithm>
#include <set>

namespace clave {
namespace detail {
namespace {

std::size_t alignment_of(DType dtype);

/// Whether the device's own rules would move a field or lengthen the struct.
bool is_packed(DType dtype) {
    return std::any_of(dtype.fields().begin(), dtype.fields().end(), [&](const Field& field) {
        return (field.offset | dtype.size()) % alignment_of(field.dtype) != 0;
    });
}

std::size_t alignment_of(DType dtype) {
    if (dtype.scalar() != ScalarType::structure) return dtype.size();
    std::size_t widest = 1;
    for (const Field& field : dtype.fields()) {
        const std::size_t alignment = alignment_of(field.dtype);
        if (field.offset % alignment != 0) return 1;
        widest = std::max(widest, alignment);
    }
    return dtype.size() % widest == 0 ? widest : 1;
}

class Writer {
public:
    /// The type as a member's declaration starts. A named struct is defined first.
    std::string type_of(DType dtype) {
        if (dtype.scalar() != ScalarType::structure) return opencl_name(dtype.scalar(), dtype.lanes());
        if (!dtype.has_fields()) return fmt::format("struct {{ uchar bytes[{}]; }}", dtype.size());
        const std::string_view name = struct_name(dtype);
        if (!is_identifier(name)) return "struct " + body_of(dtype);
        if (defined_.insert(name).second) {
            const std::string body = body_of(dtype);
            text += fmt::format(
                "#ifndef CLAVE_STRUCT_{0}\n#define CLAVE_STRUCT_{0}\ntypedef struct {0} {1} {0};\n#endif\n",
                name, body);
        }
        return std::string(name);
    }

    std::string text;

private:
    std::string body_of(DType dtype) {
        const bool packed = is_packed(dtype);
        std::string body = "{\n";
        std::size_t end = 0;
        const auto pad_to = [&](std::size_t offset, std::size_t alignment) {
            if (round_up(end, packed ? 1 : alignment) == offset) return;
            body += fmt::format("    uchar {}{}[{}];\n", padding_prefix, end, offset - end);
        };
        for (const Field& field : dtype.fields()) {
            if (!is_identifier(field.name)) fail("'{}' cannot name a field in OpenCL C", excerpt(field.name));
            pad_to(field.offset, alignment_of(field.dtype));
            body += fmt::format("    {} {}", type_of(field.dtype), field.name);
            for (const std::uint64_t extent : field.shape) body += fmt::format("[{}]", extent);
            body += ";\n";
            end = field.offset + field.shape.size() * field.dtype.size();
        }
        pad_to(dtype.size(), alignment_of(dtype));
        return body + (packed ? "} __attribute__((packed))" : "}");
    }

    std::set<std::string_view> defined_;
};

}  // namespace
}  // namespace detail

std::string opencl_definition(DType dtype) {
    if (!dtype.has_fields() || !detail::is_identifier(detail::struct_name(dtype))) {
        detail::fail("opencl_definition: {} has no name and fields; declare it with CLAVE_STRUCT", dtype);
    }
    detail::Writer writer;
    writer.type_of(dtype);
    return writer.text;
}

}  // namespace clave
