#pragma once

// The host's side of digits.cl: how keys become digits, for the radix sort and for `top_k`.

#include <clave/sort.hpp>

#include "runtime/context.hpp"

#include <initializer_list>
#include <string>
#include <string_view>

namespace clave::detail {

/// It follows the tuning that is in scope.
class Digits {
public:
    /// `values` is null if none move with the keys. A digit has no more values than a GPU's group has
    /// work-items.
    Digits(std::string_view operation, const AnyView& keys, const AnyView* values, Order order,
           std::uint64_t group_size);

    /// The kernel of digits.cl and these files. `defines` is all that varies beside the types.
    KernelPtr kernel(const char* entry, bool moves_values, const std::string& defines,
                     std::initializer_list<std::string_view> files) const;

    const std::string_view name;
    Context& context;
    const Tuning& tuning;
    const DType key_type;
    const std::uint64_t key_bits;
    const std::uint64_t value_bytes;
    const std::uint64_t group;
    const std::uint32_t digit_bits;
    const std::uint64_t digits;
    const std::uint64_t passes;
    const std::uint64_t flip;
};

}  // namespace clave::detail
