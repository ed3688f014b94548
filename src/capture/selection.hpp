#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

namespace clave::detail {

/// Which launches of one kernel the CLAVE_CAPTURE variables ask for.
struct CaptureSelection {
    std::filesystem::path folder;  ///< absolute
    std::string kernel;
    std::uint64_t skip = 0;
    std::uint64_t count = 1;

    /// Counts a launch, among those of every kernel of this name, and says whether it is wanted.
    bool takes_next_launch() const;
};

/// Nothing if capture is off, or its filter leaves this kernel out.
std::optional<CaptureSelection> capture_selection(const std::string& kernel);

}  // namespace clave::detail
