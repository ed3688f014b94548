#pragma once

// Zip archives, through minizip. The Windows DLL is built without it, and refuses them.

#include "formats/stream/source.hpp"

#include <functional>
#include <memory>
#include <span>
#include <string>

namespace clave::detail {

using WriteBytes = std::function<void(std::string_view)>;
/// Gives a position among the names of all members.
using ChooseMember = std::function<std::size_t(std::span<const std::string>)>;
/// Writes the member at a position.
using FillMember = std::function<void(std::size_t, const WriteBytes&)>;

std::unique_ptr<ByteSource> open_zip_member(const std::string& path, Observer* observer,
                                            const ChooseMember& choose);

/// Writes an archive by rename, without packing its members.
void write_zip(const std::string& path, std::span<const std::string> names, const FillMember& fill);

}  // namespace clave::detail
