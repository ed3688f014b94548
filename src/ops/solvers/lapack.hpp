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
#include <vector>

namespace clave::detail {

struct LapackRoutine {
    void* address;
    std::size_t integer_bytes;
};

/// Throws if there is no LAPACK.
LapackRoutine find_lapack(std::string_view operation, char type, std::string_view routine);

/// An array of LAPACK's integers, none of them negative.
class LapackIntegers {
public:
    LapackIntegers(std::uint64_t count, std::size_t width) : step_(width / 4), words_(count * step_) {}

    void* data() { return words_.data(); }
    std::uint64_t operator[](std::uint64_t i) const { return words_[i * step_]; }
    void set(std::uint64_t i, std::uint64_t value) { words_[i * step_] = static_cast<std::uint32_t>(value); }

private:
    std::size_t step_;
    std::vector<std::uint32_t> words_;
};

/// A routine for items of type T, by its name without the type's letter.
template <class T>
class Lapack {
public:
    Lapack(std::string_view operation, std::string_view routine)
        : routine_(
              find_lapack(operation, "sdcz"[(is_real ? 0 : 2) + (sizeof(std::abs(T())) == 8)], routine)) {}

    LapackIntegers integers(std::uint64_t count) const { return {count, routine_.integer_bytes}; }

    /// Takes letters and integers by value, and tells whether INFO was 0. Integers go in 64 bits, of which a
    /// narrower library reads the first half. So one that it writes must start as 64 bits of zeros.
    template <class... Arguments>
    bool operator()(Arguments... arguments) const {
        std::tuple<Held<Arguments>...> held(arguments...);
        std::int64_t info = 0;
        // Fortran takes the length of each letter after all else.
        using Function = void(Pointer<Arguments>..., void*, std::size_t, std::size_t);
        std::apply(
            [&](auto&... each) {
                reinterpret_cast<Function*>(routine_.address)(pointer_to(each)..., &info, 1, 1);
            },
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

    LapackRoutine routine_;
};

/// Memory that is not cleared, on huge pages if it is large.
std::shared_ptr<void> host_memory(std::uint64_t bytes);

/// Runs tasks of about `cost` operations each on the host's threads, and gives the first for which `work`
/// returns false.
std::optional<std::uint64_t> first_failure(std::uint64_t tasks, std::uint64_t cost,
                                           const std::function<bool(std::uint64_t task)>& work);

}  // namespace clave::detail
