#pragma once

#include "runtime/trace/slice.hpp"

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace clave::detail {

/// A profile's sums, of the work issued after it was made.
class Tally {
public:
    void add(const Slice& slice);
    std::vector<Profile::Row> rows() const;

private:
    struct Sums {
        Profile::Row row;
        /// Of the slices that have a rate, so that launches of unknown size do not lower it.
        double rated_bytes = 0;
        double rated_seconds = 0;
    };

    std::int64_t start_ = host_time();
    std::map<std::pair<WorkKind, std::string>, Sums> sums_;
};

}  // namespace clave::detail
