#pragma once

// Tuning as data: the shipped rows, the user's, and the values that a search may try. docs/tuning.md has the
// format.

#include <clave/device.hpp>
#include <clave/observer.hpp>

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace clave::detail {

using TuningValues = std::map<std::string, std::uint64_t, std::less<>>;

/// Kernels that are tuned together.
enum class Family : std::uint8_t {
    elementwise,
    reduce,
    scan,
    compress,
    sort,
    histogram,
    indexing,
    matvec,
    matmul,
    sparse,
    vertices
};
inline constexpr std::array<std::string_view, 11> family_names{
    "elementwise", "reduce", "scan",   "compress", "sort",    "histogram",
    "indexing",    "matvec", "matmul", "sparse",   "vertices"};

inline constexpr std::array<std::string_view, 3> size_class_names{"small", "medium", "large"};
/// The items from which the second and the third class start. Stored rows rely on these.
inline constexpr std::array<std::uint64_t, 2> size_class_starts{1 << 18, 1 << 22};
/// A product of matrices counts one item for so many multiplications.
inline constexpr std::uint64_t multiplications_per_item = 256;

constexpr std::size_t size_class_of(std::uint64_t items) {
    return items < size_class_starts[0] ? 0 : (items < size_class_starts[1] ? 1 : 2);
}

/// The values for one family in one class of sizes, on one device.
struct TuningRow {
    Family family;
    std::size_t size_class;
    TuningValues values;
};

/// What every kernel of a shape starts from.
TuningValues default_values(bool gpu_shape);

/// The shipped rows for this very device.
std::vector<TuningRow> shipped_rows(const DeviceInfo& info, bool gpu_shape);

/// The user's sound rows for this device and driver. No damage to the file makes this throw.
std::vector<TuningRow> stored_rows(const DeviceInfo& info, bool gpu_shape);

/// Each parameter of a family with the values that it may take, the most telling first.
std::vector<std::pair<std::string, std::vector<std::uint64_t>>> choices_for(Family family, bool gpu_shape);

/// Makes sure that `store_row` can write, before a search is paid for. A damaged file is set aside.
void prepare_tuning_file(Observer* observer);

/// Replaces the user's row for this device, family and class; empty values only remove it.
void store_row(const DeviceInfo& info, bool gpu_shape, const TuningRow& row, double gain);

}  // namespace clave::detail
