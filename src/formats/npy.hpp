#pragma once

#include <clave/any_array.hpp>
#include <clave/observer.hpp>

#include "formats/stream/zip.hpp"

#include <string>

namespace clave::detail {

AnyArray load_npy(const Device& device, const std::string& path, Observer* observer);

AnyArray load_npy(const Device& device, ByteSource& source);

void write_npy(const AnyView& items, const WriteBytes& write);
void save_npy(const std::string& path, const AnyView& items);

}  // namespace clave::detail
