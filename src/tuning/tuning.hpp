#pragma once

// The numbers by which built-in kernels divide their work. Each is declared once, beside the code that reads
// it, as a `Tunable` at namespace scope.

#include <clave/device.hpp>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace clave::detail {

using TuningValues = std::map<std::string, std::uint64_t, std::less<>>;

/// What any value of a parameter is forced into, wherever it came from.
struct Bounds {
    std::uint64_t least = 0;
    std::uint64_t most = UINT64_MAX;
    bool is_power_of_two = false;
    std::uint64_t (*device_limit)(const DeviceInfo& info) = nullptr;
};

std::uint64_t largest_work_group(const DeviceInfo& info);

constexpr Bounds power_of_two(std::uint64_t least, std::uint64_t most) { return {least, most, true}; }
constexpr Bounds work_group(std::uint64_t least = 1) { return {least, UINT64_MAX, true, largest_work_group}; }
inline constexpr Bounds positive_count{1, 1 << 30};

/// A parameter in one kernel shape. Defaults for the GPU shape were measured on an H100 (driver 580), and
/// those for the CPU shape on two cores of a Zen 3 EPYC (PoCL 3.1).
struct Choices {
    std::uint64_t usual = 0;
    /// What `clave tune` tries. A tuning file may hold these alone, so removing one voids users' rows.
    std::vector<std::uint64_t> candidates{};
    /// Unless 0, it holds on a driver that `limits_loops`, and bounds a work-item's turns at any array size.
    std::uint64_t for_short_loops = 0;
};

/// A named number that `CLAVE_TESTING` can set. It registers itself as the library loads.
class Tunable {
public:
    /// `bounds` hold in both shapes, unless the CPU's are given.
    Tunable(std::string_view name, Choices gpu, Choices cpu, Bounds bounds = {},
            std::optional<Bounds> cpu_bounds = {});
    Tunable(const Tunable&) = delete;
    Tunable& operator=(const Tunable&) = delete;

    std::string_view name() const { return name_; }
    const Choices& choices(bool gpu_shape) const { return gpu_shape ? gpu_ : cpu_; }

private:
    friend class Tuning;

    std::uint64_t bounded(std::uint64_t value, const DeviceInfo& info, bool gpu_shape) const;

    std::size_t index_;
    std::string_view name_;
    Choices gpu_;
    Choices cpu_;
    Bounds gpu_bounds_;
    Bounds cpu_bounds_;
};

/// The value of every parameter on one device.
class Tuning {
public:
    /// `overrides` is the text of CLAVE_TESTING, `name=value` pairs that replace values or lower the limits
    /// in `info`; docs/development.md lists them. They come before `tuned`.
    Tuning(DeviceInfo& info, std::string_view overrides, const TuningValues& tuned = {});

    std::uint64_t operator[](const Tunable& parameter) const { return values_[parameter.index_]; }

    /// Many small work-items in groups, rather than one long-running item a group.
    bool gpu_shape = false;

private:
    std::vector<std::uint64_t> values_;
};

}  // namespace clave::detail
