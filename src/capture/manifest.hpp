#pragma once

// Version 1 of a capture, as docs/capture.md describes it. Every later release must read it.

#include <clave/image.hpp>
#include <clave/range.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace clave::detail {

inline constexpr const char* manifest_file = "capture.json";
inline constexpr const char* source_folder = "source";
inline constexpr const char* inputs_folder = "inputs";
inline constexpr const char* outputs_folder = "outputs";

struct CapturedArgument {
    enum class Kind : std::uint8_t { null, value, array, local, image, sampler };

    std::string name;
    std::string type;
    Kind kind = Kind::null;
    std::string file{};    ///< among the inputs, and if it is `written` among the outputs too
    bool written = false;  ///< the kernel may write it
    /// Arrays that overlap have one number here, and lie at their `offset` in bytes of one block of memory.
    std::optional<std::uint64_t> block{};
    std::uint64_t offset = 0;
    std::uint64_t count = 0;  ///< of local items
    Pixels pixels = Pixels::exact;
    Sampler sampler{};
};

struct Manifest {
    std::string kernel;
    std::string device;
    std::string platform;
    std::string driver;
    std::vector<std::string> sources;  ///< the main file, and then its headers
    std::vector<std::string> flags;
    std::vector<std::uint64_t> global;
    std::vector<std::uint64_t> local;
    std::vector<std::uint64_t> offset;
    bool local_was_given = false;  ///< and not chosen by Clave
    std::vector<CapturedArgument> arguments;
};

std::string encode_manifest(const Manifest& manifest);

/// Throws a `FileError` that names `path` and the key at fault. Every file name that it gives is plain.
Manifest decode_manifest(std::string_view text, const std::string& path);

/// `number-name`, with only what every file system takes.
std::string numbered_file_name(std::size_t number, std::string_view name);

}  // namespace clave::detail
