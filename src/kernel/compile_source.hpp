#pragma once

#include <clave/device.hpp>

#include "kernel/source.hpp"
#include "runtime/compiler.hpp"

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace clave::detail {

struct CompiledSource : Compilation {
    ProgramHandle twin;  ///< has the parameters' descriptions, if `program` cannot
};

/// Compiles a user's source. The log stands at the user's files and lines.
CompiledSource compile_source(Context& context, const Source& source);

std::vector<std::string> kernel_names_of(cl_program program);

struct ProbeResult {
    std::vector<std::uint64_t> values;  ///< empty if the compiler refused a question
    std::string log;
};

/// The values of constant expressions, such as `sizeof(Body)`, after `text`, which is known to compile, and
/// `declarations`. A build that fails for any cause but those or the questions is a `DeviceError`. If the
/// text `reads_headers` from disk, they must be as they were.
ProbeResult ask_compiler(const Device& device, const Source& source, const std::string& text,
                         const std::string& declarations, std::span<const std::string> questions, bool cached,
                         bool reads_headers = true);

}  // namespace clave::detail
