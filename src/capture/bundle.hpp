#pragma once

#include <clave/device.hpp>

#include "kernel/source.hpp"

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace clave::detail {

struct BundledFile {
    std::string name;
    std::string text;
};

/// A source and then every header that it may include, as files that build side by side in one folder: each
/// `#include` is rewritten to a plain name, or to an `#error` if there is no such header. Lines keep their
/// numbers.
std::vector<BundledFile> bundle_source(const Device& device, const Source& source);

/// The first line of a text that would have the compiler read a file other than these.
std::optional<std::string> stray_include(std::string_view text, std::span<const std::string> names);

}  // namespace clave::detail
