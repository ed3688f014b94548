#include "runtime/pinned.hpp"

#include "core/fail.hpp"
#include "core/text.hpp"
#include "runtime/context.hpp"
#include "runtime/huge_pages.hpp"

namespace clave::detail {

PinnedMemory::PinnedMemory(Context& context, std::uint64_t bytes) : context_(context), size_(bytes) {
    require_driver();
    cl_int status = CL_SUCCESS;
    buffer_.reset(context.tuning().huge_pages && bytes >= huge_page_size
                      ? create_in_huge_pages(context.handle(), bytes, status)
                      : clCreateBuffer(context.handle(), CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes,
                                       nullptr, &status));
    if (status == CL_SUCCESS) data_ = context.queue().map_new(buffer_.get(), bytes, status);
    if (status == CL_OUT_OF_RESOURCES || status == CL_MAP_FAILURE) status = CL_OUT_OF_HOST_MEMORY;
    check(status, fmt::format("pinning {} of host memory", size_text(bytes)));
    const std::scoped_lock lock(context.pinned().mutex_);
    context.pinned().sizes_.emplace(reinterpret_cast<std::uintptr_t>(data_), bytes);
}

PinnedMemory::~PinnedMemory() {
    if (!driver_is_alive()) return;
    const std::scoped_lock lock(context_.pinned().mutex_);
    context_.pinned().sizes_.erase(reinterpret_cast<std::uintptr_t>(data_));
    if (!is_exiting()) context_.queue().unmap(buffer_.get(), data_);
}

bool PinnedRanges::contains(const void* data, std::uint64_t bytes) const {
    const auto address = reinterpret_cast<std::uintptr_t>(data);
    const std::scoped_lock lock(mutex_);
    auto found = sizes_.upper_bound(address);
    if (found == sizes_.begin()) return false;
    --found;
    return address + bytes <= found->first + found->second;
}

}  // namespace clave::detail
