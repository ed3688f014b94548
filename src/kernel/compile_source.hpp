#pragma once

#include <clave/device.hpp>

#include "kernel/source.hpp"
#include "runtime/compiler.hpp"

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace clave::detail {

/// Compiles a user's source. The log stands at the user's files and lines.
Compiled compile_source(Context& context, const Source& source);

struct Answers {
    std::vector<std::uint64_t> values;  ///< empty if the compiler refused a question
    std::string log;
};

/// The values of constant expressions, such as `sizeof(Body)`, as they would be after the source and
/// `preamble`.
Answers ask_compiler(const Device& device, const Source& source, const std::string& preamble,
                     std::span<const std::string> questions, bool cached);

}  // namespace clave::detail
