#pragma once

// Copies between host memory and a buffer, each by the fastest way. They return when the host's side is done.

#include "core/layout.hpp"
#include "runtime/cl.hpp"

namespace clave::detail {

class Context;

void upload(Context& context, cl_mem buffer, ByteRange range, const void* host);
void download(Context& context, cl_mem buffer, ByteRange range, void* host);

}  // namespace clave::detail
