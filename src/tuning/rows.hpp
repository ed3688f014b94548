#pragma once

// The user's tuning file. docs/tuning.md has its format.

#include <clave/observer.hpp>

#include "tuning/family.hpp"

namespace clave::detail {

/// The values for one family in one class of sizes, on one device.
struct TuningRow {
    const Family* family;
    std::size_t size_class;
    TuningValues values;
};

/// The user's sound rows for this device and driver. No damage to the file makes this throw.
std::vector<TuningRow> stored_rows(const DeviceInfo& info, bool gpu_shape);

/// Makes sure that `store_row` can write, before a search is paid for. A damaged file is set aside.
void prepare_tuning_file(Observer* observer);

/// Replaces the user's row for this device, family and class; empty values only remove it.
void store_row(const DeviceInfo& info, bool gpu_shape, const TuningRow& row, double gain);

}  // namespace clave::detail
