#pragma once

// The host's LAPACK, which is opened at its first use. So a program that needs none starts without it and its
// threads, and Python can share NumPy's.

#include <complex>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <tuple>

namespace clave::detail {

/// Throws if there is no LAPACK, or if its integers cannot count so many items of workspace.
void* find_lapack(std::string_view operation, char type, std::string_view routine, std::uint64_t items);

/// A routine for items of type T, by its name without the type's letter.
template <class T>
class Lapack {
public:
    Lapack(std::string_view operation, std::string_view routine, std::uint64_t items = 0)
        : address_(find_lapack(operation, "sdcz"[(is_real ? 0 : 2) + (sizeof(std::abs(T())) == 8)], routine,
                               items)) {}

    /// Takes letters and integers by value, and tells whether INFO was 0. Integers go in 64 bits, of which a
    /// narrower library reads the first half. So one that it writes must start as an `std::int64_t` of 0.
    template <class... Arguments>
    bool operator()(Arguments... arguments) const {
        std::tuple<Held<Arguments>...> held(arguments...);
        std::int64_t info = 0;
        // Fortran takes the length of each letter after all else.
        using Function = void(Pointer<Arguments>..., void*, std::size_t, std::size_t);
        std::apply(
            [&](auto&... each) { reinterpret_cast<Function*>(address_)(pointer_to(each)..., &info, 1, 1); },
            held);
        return info == 0;
    }

private:
    static constexpr bool is_real = std::is_floating_point_v<T>;
    template <class A>
    using Held = std::conditional_t<std::is_integral_v<A>, std::int64_t, void*>;
    template <class A>
    using Pointer = void*;
    static void* pointer_to(std::int64_t& integer) { return &integer; }
    static void* pointer_to(void* items) { return items; }

    void* address_;
};

/// Host memory that is not cleared.
template <class T>
auto host_items(std::uint64_t count) {
    return std::make_unique_for_overwrite<T[]>(count);
}

/// Calls `work` for each matrix of a batch, and gives the first for which that returns false. Small ones go
/// side by side, while LAPACK has its own threads for large ones.
std::optional<std::uint64_t> first_failure(std::uint64_t count, std::uint64_t side,
                                           const std::function<bool(std::uint64_t member)>& work);

}  // namespace clave::detail
