#pragma once

#include "runtime/cl.hpp"

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace clave::detail {

class Context;

/// Goes before source of Clave's own, since drivers print a count of warnings to standard error.
/// The flag -w will not do: after it, NVIDIA gives no warnings for the user's builds either.
inline constexpr const char* no_warnings = "#pragma clang diagnostic ignored \"-Weverything\"\n";

struct Compilation {
    ProgramHandle program;  ///< null if the compiler refused the source
    std::string log;
};

/// Compiles for the context's device. `options` must name the standard.
Compilation compile(Context& context, const std::string& source, const std::string& options);

/// A build can fail for a passing reason, as when processes race in the driver's own cache.
inline constexpr int most_build_tries = 3;
/// Tries again unless the log names an error in the source.
Compilation compile_with_retries(Context& context, const std::string& source, const std::string& options);

/// The disk cache's key for whatever these inputs give on this device, driver and version of Clave.
std::string cache_key(const Context& context, std::vector<std::string_view> inputs);

struct CachedProgram {
    ProgramHandle program;
    std::string facts;
};

/// Nothing if the cache has no such entry, or the driver refuses its binary.
std::optional<CachedProgram> load_program(Context& context, const std::string& key,
                                          const std::string& options);
void store_program(Context& context, const std::string& key, cl_program program, std::string facts);

/// PoCL compiles a kernel a second time to give its binary. So there, built-in kernels go to the disk cache
/// when the process or their context ends, for as many as a few seconds allow. Null stands for every context.
void store_late_programs(const Context* context) noexcept;

/// `most_registers`, if not 0, is a limit for each work-item on NVIDIA, whose compiler otherwise gives up
/// groups in flight for registers.
std::string builtin_options(const Context& context, std::uint64_t most_registers);

/// Compiles one of Clave's own kernels after the prelude; a refusal is the driver's fault or ours. `title` is
/// its name in a trace.
std::shared_ptr<_cl_program> compile_builtin(Context& context, const std::string& source,
                                             const std::string& options, std::string_view title);

}  // namespace clave::detail
