#include "ops/sort/digits.hpp"

#include "array/storage.hpp"
#include "core/embedded.hpp"
#include "core/math.hpp"
#include "types/types.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

namespace clave::detail {
namespace {

/// The bits of a float's infinity, or of a complex number's part; 0 for other keys.
std::uint64_t infinity_of(DType dtype) {
    switch (dtype.scalar()) {
        case ScalarType::float16: return 0x7C00;
        case ScalarType::bfloat16: return 0x7F80;
        case ScalarType::float32:
        case ScalarType::complex64: return 0x7F800000;
        case ScalarType::float64: return 0x7FF0000000000000;
        default: return 0;
    }
}

}  // namespace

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
      flip((key_type.is_signed() || key_type.is_complex() ? std::uint64_t{1} << (key_bits - 1) : 0) ^
           (order == Order::descending ? UINT64_MAX >> (64 - key_bits) : 0)) {}

KernelPtr Digits::kernel(const char* entry, bool moves_values, const std::string& defines,
                         std::initializer_list<std::string_view> files) const {
    const auto unsigned_name = [](std::size_t bytes) { return opencl_name(integer_type(bytes, false)); };
    std::string head = fmt::format(
        "#define KEY {}\n#define KEY_BITS {}\n#define DIGIT_BITS {}\n#define INFINITE {}UL\n"
        "#define IS_COMPLEX {:d}\n#define IS_BOOL {:d}\n{}",
        unsigned_name(key_type.size()), key_bits, digit_bits, infinity_of(key_type), key_type.is_complex(),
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
