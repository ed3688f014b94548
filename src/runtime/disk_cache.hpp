#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace clave::detail {

/// 32 hex digits that change with any part, and with where one part ends.
std::string digest(std::span<const std::string_view> parts);

struct CacheEntry {
    std::string facts;  ///< whatever the binary does not keep
    std::string binary;
};

/// Whether `store_entry` would have somewhere to write. Makes the folder.
bool cache_accepts_entries();

/// Nothing if the entry is absent, unreadable or damaged.
std::optional<CacheEntry> load_entry(const std::string& key);

/// Stores by rename and evicts past the size limit. A failure leaves the cache without the entry.
void store_entry(const std::string& key, const CacheEntry& entry);

}  // namespace clave::detail
