// Reading and writing an array's items.

#include <clave/any_expr.hpp>

#include "c_api/convert.hpp"
#include "c_api/handles.hpp"

using namespace clave;
using namespace clave::c_api;

int32_t CLAVE_CALL clave_array_read(clave_array array, void* items, int64_t bytes) {
    return guarded(__func__, [&] { view_of(array).copy_to(to_span<std::byte>(items, bytes, "items")); });
}

int32_t CLAVE_CALL clave_array_write(clave_array array, const void* items, int64_t bytes) {
    return guarded(__func__,
                   [&] { view_of(array).copy_from(to_span<const std::byte>(items, bytes, "items")); });
}

int32_t CLAVE_CALL clave_array_get(clave_array array, int64_t index, double* result) {
    return produce(__func__, result, [&] { return number_at(view_of(array), index); });
}

int32_t CLAVE_CALL clave_array_set(clave_array array, int64_t index, double value) {
    return guarded(__func__, [&] {
        const AnyView view = view_of(array);
        const auto item = view.dtype().is_number() ? Number(value).as(view.dtype().scalar()) : std::nullopt;
        if (!item) fail("an item of {} cannot hold {}", view.dtype(), value);
        view.set(index, item->data());
    });
}

int32_t CLAVE_CALL clave_array_assign(clave_array target, clave_array source) {
    return guarded(__func__, [&] { view_of(target, "target").assign(view_of(source, "source")); });
}

int32_t CLAVE_CALL clave_array_map(clave_array array, int32_t use, void** items, int64_t* bytes,
                                   clave_mapping* result) {
    return guarded(__func__, [&] {
        clear_results(items, bytes, result);
        const AnyView view = view_of(array);
        if (use != CLAVE_MAP_READ && use != CLAVE_MAP_READ_WRITE)
            fail("the use is {}, not CLAVE_MAP_READ or CLAVE_MAP_READ_WRITE", use);
        AnyMapping mapping = use == CLAVE_MAP_READ ? view.map_read() : view.map_write();
        const std::span memory(static_cast<std::byte*>(mapping.data()), mapping.size_bytes());
        *result = hold<AnyMapping>(std::move(mapping));
        *items = memory.data();
        *bytes = std::ssize(memory);
    });
}

int32_t CLAVE_CALL clave_mapping_release(clave_mapping mapping) {
    return release<AnyMapping>(__func__, mapping, "mapping");
}
