#pragma once

#include <clave/any_array.hpp>
#include <clave/program.hpp>

#include "capture/manifest.hpp"

#include <filesystem>
#include <string>

namespace clave::detail {

/// A capture that is open for reading. It comes from someone else, so nothing in it may lead outside it.
class CaptureFolder {
public:
    explicit CaptureFolder(std::string path);

    const Manifest& manifest() const { return manifest_; }
    bool has_outputs() const;
    Program build(const Device& device) const;
    /// An argument's file among the inputs or the outputs.
    AnyArray load(const Device& device, const char* folder, const CapturedArgument& argument) const;

    [[noreturn]] void refuse(std::string_view reason) const;

private:
    std::string own_file(const std::filesystem::path& relative) const;

    std::string path_;
    Manifest manifest_;
};

}  // namespace clave::detail
