#include <clave/arg.hpp>

#include "core/access.hpp"
#include "core/fail.hpp"

#include <utility>

namespace clave {

using Kind = detail::ArgData::Kind;

Arg::Arg(Number number) { set_number(number); }

Arg::Arg(DType dtype, const void* bytes) { set_value(dtype, bytes); }

void Arg::set_number(Number number) {
    data_.kind = Kind::number;
    data_.number = number;
}

void Arg::set_value(DType dtype, const void* bytes) {
    if (dtype.is_number()) return set_number(Number(dtype, bytes));
    data_.kind = Kind::value;
    data_.value_type = dtype;
    const auto* first = static_cast<const std::byte*>(bytes);
    data_.value.assign(first, first + dtype.size());
}

void Arg::set_array(AnyView array) {
    data_.kind = Kind::array;
    data_.array = std::move(array);
}

Arg local(Index count) {
    if (count.value() < 0) detail::fail("local: the count {} is negative", count.value());
    Arg arg;
    detail::Access::data(arg).kind = Kind::local;
    detail::Access::data(arg).local_count = static_cast<std::uint64_t>(count.value());
    return arg;
}

Arg read_only(const AnyView& array) {
    Arg arg(array);
    detail::Access::data(arg).only_read = true;
    return arg;
}

}  // namespace clave
