#pragma once

// What `clave bench` and `clave tune` know of a family of operations. Each declares itself in its own folder.

#include "tuning/tuning.hpp"

#include <array>
#include <climits>

namespace clave::detail {

inline constexpr std::array<std::string_view, 3> size_class_names{"small", "medium", "large"};
/// The items from which the second and the third class start. Stored rows rely on these.
inline constexpr std::array<std::uint64_t, 2> size_class_starts{1 << 18, 1 << 22};

constexpr std::size_t size_class_of(std::uint64_t items) {
    return items < size_class_starts[0] ? 0 : (items < size_class_starts[1] ? 1 : 2);
}

struct Job;

/// One operation, as it is measured and tuned. measure/workload.hpp has the means to write one.
struct Workload {
    std::string_view name;
    Job (*make)(const Device& device, std::uint64_t items);
    bool is_arithmetic = false;
    /// It gets so many times fewer items than the largest size, being slow or hungry for memory.
    std::uint64_t shrink = 1;
};

/// Values that beat the defaults on one model of device.
struct ShippedRow {
    std::string_view device;
    bool gpu_shape;
    std::size_t size_class;
    TuningValues values;
};

struct FamilyDefinition {
    std::string_view name;  ///< the "operation" of a tuning file's rows
    /// Searched in this order, the most telling first, in each shape for which they have candidates.
    std::vector<const Tunable*> parameters;
    std::vector<Workload> workloads;
    /// Families are listed by these, and then by name.
    int place_in_tune = INT_MAX;
    int place_in_bench = INT_MAX;
    /// No parameter bounds the loops of its CPU shape, so a driver that `limits_loops` gets the GPU shape.
    bool has_long_cpu_loops = false;
    std::vector<ShippedRow> shipped{};
};

/// Kernels that are tuned together. It registers itself as the library loads.
class Family : public FamilyDefinition {
public:
    explicit Family(FamilyDefinition definition);
    Family(const Family&) = delete;
    Family& operator=(const Family&) = delete;

    /// Its own among the numbers below `families().size()`.
    std::size_t index() const { return index_; }
    TuningValues shipped_values(const DeviceInfo& info, bool gpu_shape, std::size_t size_class) const;

private:
    std::size_t index_;
};

std::vector<const Family*> families(int FamilyDefinition::*place = &Family::place_in_tune);

}  // namespace clave::detail
