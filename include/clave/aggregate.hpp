#pragma once

// Finds the members of a plain struct, by initialising one from values that convert to any type and report
// which that was. Braces are left out, so arrays and inner aggregates take a value for each of their numbers.

#pragma GCC system_header  // compilers warn of the missing braces

#include <clave/export.hpp>

#include <cstddef>
#include <cstdint>
#include <new>
#include <type_traits>
#include <utility>

namespace clave::detail {

inline constexpr std::size_t most_aggregate_members = 256;

enum class MemberKind : std::uint8_t { opaque, boolean, enumeration, signed_integer, unsigned_integer, real };

class MemberLog;

/// Notes the next member, and gives a value for it that can be found again in the struct's bytes.
CLAVE_API const void* note_member(MemberLog& log, MemberKind kind, std::size_t size);

template <class T>
concept OpenAggregate = std::is_aggregate_v<T> && !std::is_union_v<T> && !std::is_empty_v<T>;

struct AnyMember {
    MemberLog* log;

    template <class U>
    requires(!OpenAggregate<U> && std::is_trivially_copy_constructible_v<U> &&
             std::is_convertible_v<const U&, U>)
    operator U() && {
        constexpr MemberKind kind = std::is_same_v<U, bool>       ? MemberKind::boolean
                                    : std::is_enum_v<U>           ? MemberKind::enumeration
                                    : !std::is_arithmetic_v<U>    ? MemberKind::opaque
                                    : std::is_floating_point_v<U> ? MemberKind::real
                                    : std::is_signed_v<U>         ? MemberKind::signed_integer
                                                                  : MemberKind::unsigned_integer;
        return *static_cast<const U*>(note_member(*log, kind, std::is_empty_v<U> ? 0 : sizeof(U)));
    }
};

template <class T, std::size_t... I>
constexpr bool takes_members(std::index_sequence<I...> /*members*/) {
    return requires { T{(void(I), AnyMember{})...}; };
}

template <class T, std::size_t Least, std::size_t Most>
constexpr std::size_t count_members() {
    constexpr std::size_t middle = (Least + Most + 1) / 2;
    if constexpr (Least == Most) {
        return Least;
    } else if constexpr (takes_members<T>(std::make_index_sequence<middle>())) {
        return count_members<T, middle, Most>();
    } else {
        return count_members<T, Least, middle - 1>();
    }
}

/// Makes a `T` at `place` with its members noted in `log`, and gives whether those are all that it has.
template <class T>
bool note_members(void* place, MemberLog& log) {
    if constexpr (OpenAggregate<T>) {
        constexpr std::size_t most = sizeof(T) < most_aggregate_members ? sizeof(T) : most_aggregate_members;
        return [&]<std::size_t... I>(std::index_sequence<I...>) {
            // GCC refuses `new T{...}` where a member is one of its own vectors.
            if constexpr (sizeof...(I) != 0) ::new (place) T(T{(void(I), AnyMember{&log})...});
            return sizeof...(I) < most_aggregate_members && !requires { T{(void(I), AnyMember{})..., {}}; };
        }
        (std::make_index_sequence<count_members<T, 0, most>()>());
    }
    return false;
}

}  // namespace clave::detail
