#include <clave/arg.hpp>

#include "core/access.hpp"
#include "core/fail.hpp"

namespace clave {

Arg::Arg(Number number) : data_(data_of(number)) {}

Arg::Arg(DType dtype, const void* bytes) : data_(data_of(dtype, bytes)) {}

detail::ArgData Arg::data_of(DType dtype, const void* bytes) {
    if (dtype.is_number()) return {.kind = Kind::number, .number = Number(dtype, bytes)};
    const auto* first = static_cast<const std::byte*>(bytes);
    return {.kind = Kind::value, .value_type = dtype, .value = {first, first + dtype.size()}};
}

Arg local(Index count) {
    if (count.value() < 0) detail::fail("local: the count {} is negative", count.value());
    Arg arg;
    detail::Access::data(arg).kind = detail::ArgData::Kind::local;
    detail::Access::data(arg).local_count = static_cast<std::uint64_t>(count.value());
    return arg;
}

Arg read_only(const AnyView& array) {
    Arg arg(array);
    detail::Access::data(arg).only_read = true;
    return arg;
}

}  // namespace clave
