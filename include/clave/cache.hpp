#pragma once

#include <clave/export.hpp>

#include <cstdint>
#include <string>

namespace clave {

/// The disk cache of compiled programs.
struct CacheInfo {
    std::string folder;  ///< empty where the environment names none
    std::uint64_t entries = 0;
    std::uint64_t bytes = 0;
    std::uint64_t limit = 0;  ///< in bytes; 0 when the cache is off
    std::string problem{};    ///< why the folder is not used, if it is not safe
};

/// Its folder and its present size.
CLAVE_API CacheInfo cache_info();

/// Removes every entry, and no other file. Builds may run meanwhile.
CLAVE_API void clear_cache();

}  // namespace clave
