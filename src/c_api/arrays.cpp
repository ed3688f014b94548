// Making arrays and views, asking about them, and changing their size.

#include <clave/any_expr.hpp>
#include <clave/io.hpp>

#include "c_api/convert.hpp"
#include "c_api/handles.hpp"

using namespace clave;
using namespace clave::c_api;

namespace {

std::string as_c_argument(std::string_view name, std::string_view value) {
    if (name == "real") return "type CLAVE_FLOAT32 in clave_load_with";
    return fmt::format("{0} {2}{1}{2} in clave_load_with", name, value, name == "header" ? "" : "\"");
}

}  // namespace

int32_t CLAVE_CALL clave_zeros(clave_device device, int32_t type, int32_t rank, const int64_t* extents,
                               clave_array* result) {
    return produce(__func__, result, [&] {
        const Device on = device_of(device);
        return hold<HeldArray>(AnyArray(AnyExpr::zeros(on, to_dtype(type), to_shape(rank, extents))));
    });
}

int32_t CLAVE_CALL clave_iota(clave_device device, int32_t type, int32_t rank, const int64_t* extents,
                              clave_array* result) {
    return produce(__func__, result, [&] {
        const Device on = device_of(device);
        return hold<HeldArray>(AnyArray(AnyExpr::iota(on, to_dtype(type), to_shape(rank, extents))));
    });
}

int32_t CLAVE_CALL clave_upload(clave_device device, int32_t type, int32_t rank, const int64_t* extents,
                                const void* items, int64_t bytes, clave_array* result) {
    return produce(__func__, result, [&] {
        const Device on = device_of(device);
        const DType dtype = to_dtype(type);
        const Shape shape = to_shape(rank, extents);
        const auto given = to_span<const std::byte>(items, bytes, "items");
        // Before allocating, since an extent that was declared as 32 bits arrives as a vast one.
        if (given.size() / dtype.size() != shape.size())
            fail("{} bytes are not the items of {} in shape {}", bytes, dtype, shape);
        AnyArray array = AnyArray::uninitialized(on, dtype, shape);
        array.view().copy_from(given);
        return hold<HeldArray>(std::move(array));
    });
}

int32_t CLAVE_CALL clave_load(clave_device device, const char* path, clave_array* result) {
    return produce(__func__, result, [&] {
        return hold<HeldArray>(
            load(device_of(device), required_text(path, "path"), {.spell_option = as_c_argument}));
    });
}

int32_t CLAVE_CALL clave_load_with(clave_device device, const char* path, int32_t type, const char* separator,
                                   const char* decimal, int32_t header, const char* comment,
                                   const char* encoding, clave_array* result) {
    return produce(__func__, result, [&] {
        const DType real = to_dtype(type);
        if (!real.is_number()) fail("'type' must be a float, not {}", real);
        if (header < -1) fail("'header' is a count of lines or -1, not {}", header);
        const LoadOptions options{
            .real = real.scalar(),
            .separator = std::string(optional_text(separator)),
            .decimal = std::string(optional_text(decimal)),
            .header = header == -1 ? std::nullopt : std::optional<std::uint64_t>(header),
            .comment = std::string(optional_text(comment)),
            .encoding = std::string(optional_text(encoding)),
            .spell_option = as_c_argument};
        return hold<HeldArray>(load(device_of(device), required_text(path, "path"), options));
    });
}

int32_t CLAVE_CALL clave_save(const char* path, clave_array array) {
    return guarded(__func__, [&] { save(required_text(path, "path"), view_of(array)); });
}

int32_t CLAVE_CALL clave_array_clone(clave_array array, clave_array* result) {
    return produce(__func__, result, [&] { return hold<HeldArray>(view_of(array).clone()); });
}

int32_t CLAVE_CALL clave_array_release(clave_array array) {
    return release<HeldArray>(__func__, array, "array");
}

int32_t CLAVE_CALL clave_array_type(clave_array array, int32_t* result) {
    return produce(__func__, result, [&] { return type_code(view_of(array).dtype()); });
}

int32_t CLAVE_CALL clave_array_size(clave_array array, int64_t* result) {
    return produce(__func__, result, [&] { return view_of(array).size(); });
}

int32_t CLAVE_CALL clave_array_rank(clave_array array, int32_t* result) {
    return produce(__func__, result, [&] { return view_of(array).shape().rank(); });
}

int32_t CLAVE_CALL clave_array_extent(clave_array array, int32_t axis, int64_t* result) {
    return produce(__func__, result, [&] {
        const Shape shape = view_of(array).shape();
        return shape[axis < 0 && axis >= -shape.rank() ? axis + shape.rank() : axis];
    });
}

int32_t CLAVE_CALL clave_array_append(clave_array array, const void* items, int64_t bytes) {
    return guarded(__func__, [&] {
        held<HeldArray>(array, "array")->change_size([&](AnyArray& grown) {
            const auto added = to_span<const std::byte>(items, bytes, "items");
            const std::size_t item_size = grown.dtype().size();
            if (added.size() % item_size != 0)
                fail("{} bytes are not whole items of {}", added.size(), grown.dtype());
            const std::uint64_t before = grown.size();
            try {
                for (std::size_t at = 0; at < added.size(); at += item_size) grown.push_back(&added[at]);
            } catch (...) {
                if (grown.size() != before) grown.resize(before);
                throw;
            }
        });
    });
}

int32_t CLAVE_CALL clave_array_resize(clave_array array, int32_t rank, const int64_t* extents) {
    return guarded(__func__, [&] {
        held<HeldArray>(array, "array")->change_size([&](AnyArray& resized) {
            resized.resize(to_shape(rank, extents));
        });
    });
}

int32_t CLAVE_CALL clave_array_slice(clave_array array, int32_t axis, int64_t begin, int64_t end,
                                     int64_t step, clave_array* result) {
    return produce(__func__, result,
                   [&] { return hold<HeldArray>(view_of(array).slice(begin, end, step, Axis{axis})); });
}

int32_t CLAVE_CALL clave_array_reshape(clave_array array, int32_t rank, const int64_t* extents,
                                       clave_array* result) {
    return produce(__func__, result,
                   [&] { return hold<HeldArray>(view_of(array).reshape(to_shape(rank, extents))); });
}

int32_t CLAVE_CALL clave_array_transpose(clave_array array, int32_t first, int32_t second,
                                         clave_array* result) {
    return produce(__func__, result,
                   [&] { return hold<HeldArray>(view_of(array).transpose(Axis{first}, Axis{second})); });
}

int32_t CLAVE_CALL clave_array_as(clave_array array, int32_t type, clave_array* result) {
    return produce(__func__, result, [&] { return hold<HeldArray>(view_of(array).as(to_dtype(type))); });
}
