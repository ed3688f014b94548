#pragma once

// One description of each built-in operation serves both `bench` and `tune`.

#include <clave/any_array.hpp>

#include "tuning/rows.hpp"

#include <cstdint>
#include <functional>
#include <span>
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

struct Workload {
    std::string_view name;
    Family family;
    Job (*make)(const Device& device, std::uint64_t items);
    bool is_arithmetic = false;
    /// It gets so many times fewer items than the largest size, being slow or hungry for memory.
    std::uint64_t shrink = 1;
};

std::span<const Workload> workloads();

/// The largest power of two up to `wanted` of which any workload's arrays fit the device with ease.
std::uint64_t items_that_fit(const DeviceInfo& info, std::uint64_t wanted);

/// Runs a job once, and throws `DeviceError` if its result is wrong.
void run_checked(std::string_view name, const Job& job);

/// Times a job by the wall clock, in batches long enough for that.
class Stopwatch {
public:
    Stopwatch(Device device, const Job& job, double batch_seconds);
    /// Of one run.
    double seconds() const;

private:
    double batch(std::uint64_t runs) const;

    Device device_;
    const Job& job_;
    std::uint64_t runs_ = 1;
};

double median_of(std::vector<double> values);

}  // namespace clave::detail
