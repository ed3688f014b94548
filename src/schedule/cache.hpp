#pragma once

#include "schedule/schedule.hpp"

#include <cstdint>
#include <list>
#include <string>
#include <unordered_map>

namespace clave::detail {

/// The schedules that were used last, by the structure of their graphs. It holds no node and no storage.
class ScheduleCache {
public:
    explicit ScheduleCache(std::size_t most_entries = 256, std::size_t most_bytes = 16 << 20)
        : most_entries_(most_entries), most_bytes_(most_bytes) {}

    /// As `make_schedule`, but a graph like an earlier one costs one walk.
    Schedule schedule(std::span<const Root> roots, const ScheduleOptions& options);

    /// How many schedules it has had to make. A lone kernel is not kept, and does not count.
    std::uint64_t misses() const { return misses_; }
    std::size_t size() const { return entries_.size(); }
    std::size_t bytes() const { return bytes_; }

private:
    struct Entry {
        std::string key;
        ScheduleOptions options;
        Schedule schedule;
        /// For each of the schedule's references to a node, and then to a storage, its place in the walk.
        std::vector<std::uint32_t> places;
        std::size_t bytes;
    };

    void add(Entry entry);
    void drop(std::list<Entry>::iterator entry);

    std::size_t most_entries_;
    std::size_t most_bytes_;
    std::size_t bytes_ = 0;
    std::uint64_t misses_ = 0;
    std::list<Entry> entries_;  ///< the one used last comes first
    std::unordered_map<std::string_view, std::list<Entry>::iterator> by_key_;
};

}  // namespace clave::detail
