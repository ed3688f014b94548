#pragma once

// One description of each built-in operation serves both `bench` and `tune`.

#include <clave/array.hpp>

#include "measure/stopwatch.hpp"

#include <fmt/core.h>

#include <bit>
#include <cmath>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace clave::detail {

/// An operation with its data. Inputs are small whole numbers, so every right tuning gives the same bits.
struct Job {
    std::string size;
    double amount = 0;  ///< bytes read once and written once, or operations of arithmetic
    AnyView output;
    std::function<void()> run;
    /// Compares the output's bytes with the host's own answer.
    std::function<bool(const void*)> is_right;
    std::function<void()> reset{};    ///< comes before each run, off the clock
    std::function<void()> rebuild{};  ///< makes again what depends on the tuning
};

/// The largest power of two up to `wanted` of which any workload's arrays fit the device with ease.
std::uint64_t items_that_fit(const DeviceInfo& info, std::uint64_t wanted);

/// Runs a job once, and throws `DeviceError` if its result is wrong.
void run_checked(std::string_view name, const Job& job);

/// Times a job in batches of at least `batch_seconds`.
Stopwatch stopwatch_for(const Job& job, double batch_seconds);

/// The inputs and checks that jobs are made of.
namespace workload {

using U32 = std::uint32_t;
using U64 = std::uint64_t;

/// Inputs follow from their positions, so the host needs no copy to check against.
inline U32 noise(U64 position) {
    const U64 mixed = (position + 1) * 0x9E3779B97F4A7C15;
    return static_cast<U32>((mixed ^ mixed >> 29) * 0xBF58476D1CE4E5B9 >> 32);
}

/// -3, -1, 1 or 3. Their sums stay far within the whole numbers that a float holds.
inline float first_input(U64 position) {
    return static_cast<float>(static_cast<int>(noise(position) & 6) - 3);
}
inline float second_input(U64 position) { return first_input(~position); }

template <class Function, class T = std::invoke_result_t<Function, U64>>
View<T> tabulated(const Device& device, const Shape& shape, Function function) {
    Array<T> array = Array<T>::uninitialized(device, shape);
    U64 position = 0;
    for (T& item : array.map_write()) item = function(position++);
    return array.reshape(shape);
}

template <class T = float>
View<T> blank(const Device& device, const Shape& shape) {
    return View<T>(AnyArray::uninitialized(device, dtype_of<T>(), shape).view());
}

/// A check that `holds(output, i)` for each `step`th position below `count`, in order.
template <class T = float>
auto each(U64 count, auto holds, U64 step = 1) {
    return [=](const void* output) {
        auto fresh = holds;
        for (U64 i = 0; i < count; i += step) {
            if (!fresh(static_cast<const T*>(output), i)) return false;
        }
        return true;
    };
}

inline std::string count_text(U64 count) {
    return std::has_single_bit(count) ? fmt::format("2^{}", std::countr_zero(count)) : std::to_string(count);
}
inline U64 side_of(U64 items) { return static_cast<U64>(std::sqrt(static_cast<double>(items))); }
inline std::string square_text(U64 side) { return fmt::format("{0} x {0}", side); }
inline double words(U64 count) { return 4 * static_cast<double>(count); }

/// The exact sum of `term(0)` to `term(count - 1)`.
float total_of(U64 count, auto term) {
    std::int64_t total = 0;
    for (U64 i = 0; i < count; ++i) total += static_cast<std::int64_t>(term(i));
    return static_cast<float>(total);
}

}  // namespace workload
}  // namespace clave::detail
