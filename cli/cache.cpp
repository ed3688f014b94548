#include "commands.hpp"

#include <clave/cache.hpp>

#include <fmt/core.h>

namespace clave::cli {

void run_cache(bool clear) {
    if (clear) clear_cache();
    const CacheInfo cache = cache_info();
    const auto mib = [](std::uint64_t bytes) { return static_cast<double>(bytes) / (1 << 20); };
    fmt::print("folder   {}\n", cache.folder.empty() ? "none; set CLAVE_CACHE_DIR or HOME" : cache.folder);
    fmt::print("entries  {}\nsize     {:.2f} MiB\n", cache.entries, mib(cache.bytes));
    fmt::print("limit    {}\n",
               cache.limit == 0 ? "0, so the cache is off" : fmt::format("{:.2f} MiB", mib(cache.limit)));
    if (!cache.problem.empty()) fmt::print("problem  {}\n", cache.problem);
}

}  // namespace clave::cli
