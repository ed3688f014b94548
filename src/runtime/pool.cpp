#include "runtime/pool.hpp"

#include "core/fail.hpp"
#include "core/math.hpp"
#include "core/message.hpp"
#include "core/text.hpp"
#include "runtime/context.hpp"
#include "runtime/huge_pages.hpp"
#include "runtime/recording.hpp"
#include "runtime/settings.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace clave::detail {
namespace {

constexpr std::size_t most_cached_buffers = 256;

/// Sizes are rounded so that near ones share buffers. Past 4 KiB that wastes under 1.6%.
std::uint64_t size_class(std::uint64_t bytes) {
    if (bytes <= 4096) return std::max<std::uint64_t>(std::bit_ceil(bytes), 128);
    return round_up(bytes, std::bit_floor(bytes) / 64);
}

}  // namespace

Buffer::~Buffer() {
    // A forked child may have inherited the pool's mutex locked.
    if (memory_ && pool_ != nullptr && driver_is_alive()) pool_->recycle(std::move(memory_), size_, !shared_);
}

Buffer Buffer::adopt(cl_mem memory, std::uint64_t size) {
    check(clRetainMemObject(memory), "retaining a buffer");
    Buffer buffer;
    buffer.memory_.reset(memory);
    buffer.size_ = size;
    return buffer;
}

Buffer Buffer::around(Context& context, void* host, std::uint64_t size, bool writable) {
    const cl_mem_flags flags = (writable ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY) | CL_MEM_USE_HOST_PTR;
    Buffer buffer;
    buffer.memory_ = context.pool().create("share host memory of", size, [&](cl_int& status) {
        return clCreateBuffer(context.handle(), flags, size, host, &status);
    });
    buffer.size_ = size;
    return buffer;
}

void Buffer::swap(Buffer& other) noexcept {
    std::swap(pool_, other.pool_);
    std::swap(memory_, other.memory_);
    std::swap(size_, other.size_);
    std::swap(shared_, other.shared_);
}

std::uint64_t Pool::checked_size(std::uint64_t count, std::uint64_t item_size) const {
    const DeviceInfo& info = context_.info();
    // Some drivers accept a larger buffer and fail at its first use.
    if (count > info.max_allocation / item_size) {
        fail<OutOfMemory>("cannot allocate {} items of {} bytes: one array on {} holds at most {}", count,
                          item_size, info.name, size_text(info.max_allocation));
    }
    return count * item_size;
}

Buffer Pool::allocate(std::uint64_t bytes) {
    Buffer buffer;
    if (bytes == 0) return buffer;
    require_driver();
    buffer.pool_ = this;
    buffer.size_ = std::min(size_class(checked_size(bytes, 1)), context_.info().max_allocation);
    buffer.memory_ = reuse_or_make_room(buffer.size_);
    try {
        if (!buffer.memory_) buffer.memory_ = create_own(buffer.size_);
    } catch (...) {
        const std::scoped_lock lock(mutex_);
        use_.in_use -= buffer.size_;
        throw;
    }
    if (Recording* recording = Recording::current()) recording->allocated(context_, buffer.get(), bytes);
    return buffer;
}

MemoryHandle Pool::reuse_or_make_room(std::uint64_t size) {
    const std::scoped_lock lock(mutex_);
    use_.in_use += size;
    auto newest = cached_.upper_bound({size, UINT64_MAX});
    if (newest != cached_.begin() && (--newest)->first.first == size) {
        use_.cached -= size;
        return std::move(cached_.extract(newest).mapped());
    }
    const std::uint64_t total = context_.info().global_memory;
    evict_down_to(total - std::min(total, use_.in_use));
    return nullptr;
}

MemoryHandle Pool::create_own(std::uint64_t size) {
    const auto make = [this, size](cl_int& status) {
        cl_mem memory = context_.tuning()[settings::huge_pages] != 0 && size >= huge_page_size
                            ? create_in_huge_pages(context_.handle(), size, status)
                            : clCreateBuffer(context_.handle(), CL_MEM_READ_WRITE, size, nullptr, &status);
        if (status == CL_SUCCESS && !context_.info().unified_memory) status = context_.queue().commit(memory);
        return memory;
    };
    // Drivers that work in host memory overcommit, and the process would be killed at first use instead.
    const std::uint64_t wanted = use().in_use;
    MemoryHandle memory =
        wanted <= context_.info().global_memory ? try_create("allocate", size, make) : nullptr;
    if (!memory) fail_short("allocate", size, wanted - size);
    return memory;
}

MemoryHandle Pool::create(std::string_view verb, std::uint64_t size, const Maker& make) {
    MemoryHandle memory = try_create(verb, size, make);
    if (!memory) fail_short(verb, size, use().in_use);
    return memory;
}

MemoryHandle Pool::try_create(std::string_view verb, std::uint64_t size, const Maker& make) {
    for (int attempt = 0; attempt < 2; ++attempt) {
        cl_int status = CL_SUCCESS;
        if (MemoryHandle memory(make(status)); status == CL_SUCCESS) return memory;
        if (!is_shortage(status) && status != CL_OUT_OF_RESOURCES && status != CL_MAP_FAILURE)
            throw_status(status, fmt::format("trying to {} {}", verb, size_text(size)));
        make_room();  // also after the last try, since its wait tells a full device from a lost one
    }
    return nullptr;
}

void Pool::make_room() {
    trim();
    context_.rings().trim();
    context_.queue().finish();  // a released buffer lives until the work on it ends
}

std::string Pool::holdings(std::uint64_t held) const {
    return fmt::format("this program's arrays already hold {} of its {}", size_text(held),
                       size_text(context_.info().global_memory));
}

void Pool::fail_short(std::string_view verb, std::uint64_t size, std::uint64_t held) const {
    fail<OutOfMemory>("cannot {} {} on {}: {}", verb, size_text(size), context_.info().name, holdings(held));
}

void Pool::require(cl_int status, std::string_view attempt) const {
    if (!is_shortage(status)) return check(status, attempt);
    throw_status(status, attempt, fmt::format("on {}, {}", context_.info().name, holdings(use().in_use)));
}

void Pool::recycle(MemoryHandle memory, std::uint64_t size, bool reusable) noexcept {
    const std::scoped_lock lock(mutex_);
    use_.in_use -= size;
    // Other programs need memory too, and a shared-memory device takes it from the host.
    const std::uint64_t limit = context_.info().global_memory / (context_.info().unified_memory ? 8 : 4);
    if (!reusable || size > limit) return;
    evict_down_to(limit - size);
    try {
        cached_.emplace(std::pair(size, ++clock_), std::move(memory));
        use_.cached += size;
    } catch (const std::bad_alloc&) {
        return;  // the buffer goes back to the driver instead
    }
}

void Pool::evict_down_to(std::uint64_t bytes) {
    while (use_.cached > bytes || cached_.size() >= most_cached_buffers) {
        const auto oldest =
            std::min_element(cached_.begin(), cached_.end(),
                             [](const auto& a, const auto& b) { return a.first.second < b.first.second; });
        use_.cached -= oldest->first.first;
        cached_.erase(oldest);
    }
}

void Pool::trim() {
    const std::scoped_lock lock(mutex_);
    evict_down_to(0);
}

MemoryUse Pool::use() const {
    const std::scoped_lock lock(mutex_);
    return use_;
}

}  // namespace clave::detail
