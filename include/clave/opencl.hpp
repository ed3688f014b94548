#pragma once

// Sharing queues and buffers with other OpenCL code. A program that calls OpenCL itself links it itself.

#include <clave/array.hpp>

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <CL/cl.h>

#include <cstdint>
#include <memory>
#include <span>

namespace clave::opencl {

/// The raw handles are borrowed: retain one to keep it past its owner.
CLAVE_API cl_device_id device(const Device& device);
CLAVE_API cl_context context(const Device& device);
/// Work put on this queue runs in order with Clave's.
CLAVE_API cl_command_queue queue(const Device& device);

/// The buffer that holds an array's or a contiguous view's items, from `offset(view)` on; null if there are
/// none. An array may move to another buffer when it grows or is assigned to with `=`.
CLAVE_API cl_mem buffer(const AnyView& view);
/// The place of the view's first item in that buffer, counted in items.
CLAVE_API std::uint64_t offset(const AnyView& view);

/// A device that works on this in-order queue, which it retains.
CLAVE_API Device adopt(cl_command_queue queue);

/// A view of a buffer of the device's context, from item `offset` on. It retains the buffer.
CLAVE_API AnyView adopt(const Device& device, cl_mem buffer, DType dtype, const Shape& shape,
                        Index offset = 0);
template <Element T>
View<T> adopt(const Device& device, cl_mem buffer, const Shape& shape, Index offset = 0) {
    return View<T>(adopt(device, buffer, dtype_of<T>(), shape, offset));
}

}  // namespace clave::opencl

namespace clave::detail {

/// A view's items, for other code to use until the last copy of this is gone. Meanwhile they stay in their
/// buffer, and no expression that reads them is left pending.
struct Loan {
    cl_mem buffer = nullptr;  ///< null if there are no items
    Layout layout;
    std::shared_ptr<void> keeper;
};
/// Waits until the items are in the buffer.
CLAVE_API Loan lend(const AnyView& view);

CLAVE_API bool is_in_context_of(const Device& device, cl_mem buffer);
/// `opencl::adopt` with a stride for each axis, in items. The view is read-only if items may overlap.
CLAVE_API AnyView adopt_strided(const Device& device, cl_mem buffer, DType dtype, const Shape& shape,
                                std::span<const std::int64_t> strides, Index offset);

}  // namespace clave::detail
