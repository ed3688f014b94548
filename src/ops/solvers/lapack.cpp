#include "ops/solvers/lapack.hpp"

#include <clave/solvers.hpp>

#include "core/fail.hpp"
#include "core/interrupt.hpp"
#include "core/thread_pool.hpp"
#include "os/os.hpp"

#include <array>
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
    std::string_view suffix;
};

struct OpenedLapack {
    void* library = nullptr;
    Spelling spelling;
    std::size_t integer_bytes = 0;
};

std::mutex lapack_mutex;
std::string preferred_lapack;

/// Names need not tell, so this looks at how much of a number ILAVER writes.
std::size_t integer_bytes_of(void* ilaver) {
    std::array<std::int64_t, 3> version{-1, -1, -1};
    if (ilaver != nullptr)
        reinterpret_cast<void (*)(void*, void*, void*)>(ilaver)(&version[0], &version[1], &version[2]);
    return version[0] < 0 ? 4 : 8;
}

OpenedLapack open_lapack(std::string_view operation) {
    const std::string preferred = (std::scoped_lock(lapack_mutex), preferred_lapack);
    std::string reason = fmt::format("{} lacks dtrevc3", os::lapack_library);
    for (const char* name : {preferred.c_str(), os::lapack_library}) {
        void* library = *name != '\0' ? os::open_library(name, reason) : nullptr;
        for (const Spelling spelling : {Spelling{"scipy_", "64_"}, {"", "64_"}, {"scipy_", ""}, {"", ""}}) {
            // It is the newest routine that Clave calls.
            if (os::find_function(library, spelling.of('d', "trevc3").c_str()) == nullptr) continue;
            return {library, spelling,
                    integer_bytes_of(os::find_function(library, spelling.of('i', "laver").c_str()))};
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

LapackRoutine find_lapack(std::string_view operation, char type, std::string_view routine) {
    static const OpenedLapack lapack = open_lapack(operation);
    const std::string name = lapack.spelling.of(type, routine);
    void* address = os::find_function(lapack.library, name.c_str());
    if (address == nullptr) fail<DeviceError>("{}: the host's LAPACK lacks {}", operation, name);
    return {address, lapack.integer_bytes};
}

std::shared_ptr<void> host_memory(std::uint64_t bytes) {
    if (bytes < 4 << 20) return std::make_unique_for_overwrite<double[]>(bytes / sizeof(double) + 1);
    std::shared_ptr<void> memory = os::allocate_huge_pages(bytes);
    if (!memory) throw std::bad_alloc();
    return memory;
}

std::optional<std::uint64_t> first_failure(std::uint64_t tasks, std::uint64_t cost,
                                           const std::function<bool(std::uint64_t task)>& work) {
    // Enough to pay for waking a thread.
    const std::uint64_t run = 1 + 200'000 / cost;
    std::atomic<std::uint64_t> next{0};
    std::atomic<std::uint64_t> first{tasks};
    run_in_parallel(tasks / run, [&](bool is_caller) {
        try {
            for (std::uint64_t start = next.fetch_add(run); start < first; start = next.fetch_add(run)) {
                for (std::uint64_t task = start; task < std::min(start + run, first.load()); ++task) {
                    std::uint64_t known = work(task) ? 0 : first.load();
                    while (task < known && !first.compare_exchange_weak(known, task)) {
                    }
                }
                if (is_caller) poll_interrupt();
            }
        } catch (...) {
            first = 0;
            throw;
        }
    });
    return first < tasks ? std::optional(first.load()) : std::nullopt;
}

}  // namespace clave::detail
