#pragma once

#include <clave/kernel.hpp>

#include "kernel/image_use.hpp"
#include "kernel/source.hpp"
#include "runtime/context.hpp"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace clave::detail {

/// What the checks need of a parameter's type, beyond `Parameter`.
struct ParameterType {
    /// The value's or pointee's type as the source spells it.
    std::string name;
    /// The same, or an array's innermost item, in a form that the compiler takes.
    std::string item;
    /// For a pointer to vectors, arrays or enums, the type of their parts, an array of which may stand in.
    std::optional<DType> part;
    ImageUse image{};
};

/// `float` for `float[4][4]`.
std::string innermost_type(std::string_view type);

/// What a launch is checked against.
struct Signature {
    std::string name;
    std::vector<Parameter> parameters;
    std::vector<ParameterType> types;
    KernelResources resources;
};

/// What a program's binary does not keep.
struct ProgramFacts {
    std::string log;
    std::vector<Signature> signatures;
};

struct CompiledSource;

/// The signatures of a program that was built from `source`.
std::vector<Signature> read_signatures(const Device& device, const Source& source,
                                       const CompiledSource& compiled);

/// To and from the bytes of a cache entry.
std::string encode_facts(const ProgramFacts& facts);
std::optional<ProgramFacts> decode_facts(std::string_view bytes);

}  // namespace clave::detail
