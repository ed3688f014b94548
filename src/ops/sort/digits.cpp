#include "ops/sort/digits.hpp"

#include "array/storage.hpp"
#include "core/embedded.hpp"
#include "core/math.hpp"
#include "types/types.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

namespace clave::detail {

Digits::Digits(std::string_view operation, const AnyView& keys, const AnyView* values, Order order,
               std::uint64_t group_size)
    : name(operation),
      context(storage_of(keys, operation).context()),
      tuning(context.tuning()),
      key_type(keys.dtype()),
      key_bits(8 * key_type.size()),
      value_bytes(values != nullptr ? values->dtype().size() : 0),
      group(group_size),
      digit_bits(tuning.gpu_shape ? std::min(std::countr_zero(group), 8) : 8),
      digits(std::uint64_t{1} << digit_bits),
      passes(divide_up(key_bits, digit_bits)),
      flip((key_type.is_signed() ? std::uint64_t{1} << (key_bits - 1) : 0) ^
           (order == Order::descending ? UINT64_MAX >> (64 - key_bits) : 0)) {}

KernelPtr Digits::kernel(const char* entry, bool moves_values, const std::string& defines,
                         std::initializer_list<std::string_view> files) const {
    const auto unsigned_name = [](std::size_t bytes) { return opencl_name(integer_type(bytes, false)); };
    std::string head = fmt::format(
        "#define KEY {}\n#define KEY_BITS {}\n#define DIGIT_BITS {}\n#define IS_FLOAT {:d}\n"
        "#define IS_BOOL {:d}\n{}",
        unsigned_name(key_type.size()), key_bits, digit_bits, key_type.is_float(),
        key_type == ScalarType::boolean, defines);
    if (moves_values && value_bytes != 0)
        head += fmt::format("#define VALUE {}\n", unsigned_name(value_bytes));
    const auto text = [&] {
        std::string source = head + std::string(embedded("ops/sort/digits.cl"));
        for (const std::string_view file : files) source += embedded(file);
        return source;
    };
    return context.builtin(head + entry, entry, text, 0, [this] { return std::string(name); });
}

}  // namespace clave::detail
