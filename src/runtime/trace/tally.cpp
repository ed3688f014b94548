#include "runtime/trace/tally.hpp"

#include <algorithm>

namespace clave::detail {

void Tally::add(const Slice& slice) {
    if (!slice.is_counted || slice.issued < start_) return;
    Sums& sums = sums_[{slice.kind, slice.name}];
    const double seconds = 1e-9 * static_cast<double>(slice.end - slice.begin);
    if (slice.on_device) {
        sums.row.device_seconds += seconds;
    } else {
        ++sums.row.count;
        sums.row.host_seconds += seconds;
        sums.row.bytes += slice.bytes;
    }
    if (slice.has_rate && slice.bytes != 0) {
        sums.rated_bytes += static_cast<double>(slice.bytes);
        sums.rated_seconds += seconds;
    }
}

std::vector<Profile::Row> Tally::rows() const {
    std::vector<Profile::Row> list;
    for (const auto& [key, sums] : sums_) {
        if (sums.row.count == 0) continue;  // another thread is still in that call
        Profile::Row& row = list.emplace_back(sums.row);
        row.kind = key.first;
        row.name = key.second;
        if (sums.rated_seconds > 0) row.bytes_per_second = sums.rated_bytes / sums.rated_seconds;
    }
    std::sort(list.begin(), list.end(), [](const Profile::Row& a, const Profile::Row& b) {
        return std::max(a.host_seconds, a.device_seconds) > std::max(b.host_seconds, b.device_seconds);
    });
    return list;
}

}  // namespace clave::detail
