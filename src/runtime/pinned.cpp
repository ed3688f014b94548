#include "runtime/pinned.hpp"

#include "runtime/context.hpp"
#include "runtime/huge_pages.hpp"
#include "runtime/settings.hpp"

#include <iterator>

namespace clave::detail {

namespace {

/// cl_nv_create_buffer's call, whose buffers stay on the host. NVIDIA's ordinary host buffers also take as
/// much of the device's memory.
auto host_buffer_maker(const Context& context) {
    using Create = cl_mem(CL_API_CALL*)(cl_context, cl_mem_flags, cl_bitfield, std::size_t, void*, cl_int*);
    if (context.tuning()[settings::portable] != 0 || !context.info().has_extension("cl_nv_create_buffer"))
        return Create();
    auto* platform = query<cl_platform_id>(clGetDeviceInfo, context.device(), CL_DEVICE_PLATFORM);
    return reinterpret_cast<Create>(clGetExtensionFunctionAddressForPlatform(platform, "clCreateBufferNV"));
}

cl_mem create_portable(const Context& context, std::uint64_t bytes, cl_int& status) {
    if (context.tuning()[settings::huge_pages] != 0 && bytes >= huge_page_size)
        return create_in_huge_pages(context.handle(), bytes, status);
    return clCreateBuffer(context.handle(), CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes, nullptr,
                          &status);
}

}  // namespace

PinnedMemory::PinnedMemory(Context& context, std::uint64_t bytes) : context_(context), size_(bytes) {
    require_driver();
    constexpr cl_bitfield location_host_nv = 1;
    const auto create_nv = host_buffer_maker(context);
    is_nv_buffer_ = create_nv != nullptr;
    buffer_ = context.pool().create("pin host memory of", bytes, [&](cl_int& status) {
        MemoryHandle buffer(is_nv_buffer_ ? create_nv(context.handle(), CL_MEM_READ_WRITE, location_host_nv,
                                                      bytes, nullptr, &status)
                                          : create_portable(context, bytes, status));
        if (status == CL_SUCCESS) data_ = context.queue().map_whole(buffer.get(), bytes, status);
        return buffer.release();
    });
}

PinnedMemory::~PinnedMemory() {
    // NVIDIA leaks 32 bytes at each unmap of its host buffers, and nothing if one is released while mapped.
    if (!is_nv_buffer_ && !is_exiting()) context_.queue().unmap(buffer_.get(), data_);
}

void PinnedRanges::add(const PinnedMemory& memory) {
    const std::scoped_lock lock(mutex_);
    ranges_.emplace(reinterpret_cast<std::uintptr_t>(memory.data()), Range{memory.size()});
}

void PinnedRanges::remove(const PinnedMemory& memory, Queue& queue) {
    if (!driver_is_alive()) return;  // a forked child may have inherited the mutex locked
    std::unique_lock lock(mutex_);
    const auto range = ranges_.extract(reinterpret_cast<std::uintptr_t>(memory.data()));
    lock.unlock();
    if (range.mapped().was_copied && !is_exiting()) queue.drain();  // the watchlist reports a failure
}

void PinnedRanges::note_copy(const void* data) {
    const std::scoped_lock lock(mutex_);
    std::prev(ranges_.upper_bound(reinterpret_cast<std::uintptr_t>(data)))->second.was_copied = true;
    ++copies_;
}

void PinnedRanges::await_copies(Queue& queue) {
    const std::uint64_t copies = copies_;
    if (copies == awaited_) return;
    queue.finish();
    awaited_ = copies;
}

bool PinnedRanges::contains(const void* data, std::uint64_t bytes) const {
    const auto address = reinterpret_cast<std::uintptr_t>(data);
    const std::scoped_lock lock(mutex_);
    auto found = ranges_.upper_bound(address);
    if (found == ranges_.begin()) return false;
    --found;
    return address + bytes <= found->first + found->second.size;
}

}  // namespace clave::detail
