#pragma once

#include "array/storage.hpp"

namespace clave::detail {

/// Sees to it that a write to the range changes the value of no expression but `roots`, whose results are
/// what is written. If the write `replaces_all`, this may instead give false: the storage is then to take a
/// new buffer.
bool prepare_write(Storage& storage, ByteRange range, std::span<const NodePtr> roots, bool replaces_all,
                   std::string_view operation);

}  // namespace clave::detail
