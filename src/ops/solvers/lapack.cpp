#include "ops/solvers/lapack.hpp"

#include <clave/solvers.hpp>

#include "core/fail.hpp"
#include "core/interrupt.hpp"
#include "core/thread_pool.hpp"
#include "os/os.hpp"

#include <atomic>
#include <bit>
#include <mutex>

namespace clave::detail {
namespace {

static_assert(std::endian::native == std::endian::little);

/// The builds in NumPy's and SciPy's wheels rename their routines.
struct Spelling {
    std::string of(char type, std::string_view routine) const {
        return fmt::format("{}{}{}_{}", prefix, type, routine, suffix);
    }

    std::string_view prefix;
    std::string_view suffix;  ///< marks integers of 64 bits
};

struct OpenedLapack {
    void* library = nullptr;
    Spelling spelling;
};

std::mutex lapack_mutex;
std::string preferred_lapack;

OpenedLapack open_lapack(std::string_view operation) {
    const std::string preferred = (std::scoped_lock(lapack_mutex), preferred_lapack);
    std::string reason = fmt::format("{} lacks dtrevc3", "liblapack.so.3");
    for (const char* name : {preferred.c_str(), "liblapack.so.3"}) {
        void* library = *name != '\0' ? os::open_library(name, reason) : nullptr;
        for (const Spelling spelling : {Spelling{"scipy_", "64_"}, {"", "64_"}, {"scipy_", ""}, {"", ""}}) {
            // It is the newest routine that Clave calls.
            if (os::find_function(library, spelling.of('d', "trevc3").c_str()) != nullptr)
                return {library, spelling};
        }
    }
    fail<DeviceError>("{}: it needs LAPACK 3.7 or later on the host, such as Debian's libopenblas0 ({})",
                      operation, reason);
}

}  // namespace

void prefer_lapack(const char* library) {
    const std::scoped_lock lock(lapack_mutex);
    preferred_lapack = library;
}

void* find_lapack(std::string_view operation, char type, std::string_view routine, std::uint64_t items) {
    static const OpenedLapack lapack = open_lapack(operation);
    if (items > INT32_MAX && lapack.spelling.suffix.empty())
        fail("{}: a matrix this large needs {} items of workspace, and LAPACK counts in 32 bits", operation,
             items);
    const std::string name = lapack.spelling.of(type, routine);
    void* address = os::find_function(lapack.library, name.c_str());
    if (address == nullptr) fail<DeviceError>("{}: the host's LAPACK lacks {}", operation, name);
    return address;
}

std::optional<std::uint64_t> first_failure(std::uint64_t count, std::uint64_t side,
                                           const std::function<bool(std::uint64_t member)>& work) {
    // Enough to pay for taking it.
    const std::uint64_t run = 1 + 4096 / (side * side);
    std::atomic<std::uint64_t> next{0};
    std::atomic<std::uint64_t> first{count};
    run_in_parallel(side <= 128 ? count / run + 1 : 1, [&](bool is_caller) {
        for (std::uint64_t start = next.fetch_add(run); start < first; start = next.fetch_add(run)) {
            for (std::uint64_t member = start; member < std::min(start + run, first.load()); ++member) {
                if (work(member)) continue;
                std::uint64_t known = first;
                while (member < known && !first.compare_exchange_weak(known, member)) {
                }
            }
            if (is_caller) poll_interrupt();
        }
    });
    return first < count ? std::optional(first.load()) : std::nullopt;
}

}  // namespace clave::detail
