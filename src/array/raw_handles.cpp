// Exposing and adopting raw OpenCL objects.

#include <clave/opencl.hpp>

#include "array/storage.hpp"
#include "core/access.hpp"
#include "core/fail.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <mutex>
#include <vector>

namespace clave {
namespace detail {
namespace {

/// The storage behind each raw buffer in use. Views of one buffer must share it, or their overlap would be
/// missed.
class SharedStorages {
public:
    /// Never destroyed, since arrays may be globals.
    static SharedStorages& instance() {
        static SharedStorages* const storages = std::make_unique<SharedStorages>().release();
        return *storages;
    }

    void remember(cl_mem memory, const std::shared_ptr<Storage>& storage) {
        const std::scoped_lock lock(mutex_);
        slot(storage->context(), memory) = {storage->weak_from_this(), storage};
    }

    std::shared_ptr<Storage> find_or_adopt(const Device& device, cl_mem memory, std::uint64_t size) {
        const std::scoped_lock lock(mutex_);
        Known& known = slot(context_of(device, "adopt"), memory);
        std::shared_ptr<Storage> storage = known.for_views.lock();
        if (auto owner = known.owner.lock(); owner && !storage)
            storage = Storage::for_views(std::move(owner));
        if (!storage || !storage->holds(memory))
            storage = Storage::create(device, Buffer::adopt(memory, size), size);
        known = {storage->weak_from_this(), storage};
        storage->is_shared_for_good = true;
        return storage;
    }

private:
    /// An expression may outlive the views.
    struct Known {
        std::weak_ptr<Storage> owner;
        std::weak_ptr<Storage> for_views;
    };

    Known& slot(const Context& context, cl_mem memory) {
        if (storages_.size() >= sweep_at_) {
            std::erase_if(storages_, [](const auto& entry) { return entry.second.owner.expired(); });
            sweep_at_ = 2 * storages_.size() + 16;
        }
        return storages_[{&context, memory}];
    }

    std::mutex mutex_;
    std::map<std::pair<const Context*, cl_mem>, Known> storages_;
    std::size_t sweep_at_ = 0;
};

template <class T>
T about(cl_mem memory, cl_uint key) {
    return query<T>(clGetMemObjectInfo, memory, key);
}

void require_usable(const Context& context, cl_mem memory) {
    require_driver();
    if (memory == nullptr) fail("adopt: the buffer is null");
    if (about<cl_mem_object_type>(memory, CL_MEM_TYPE) != CL_MEM_OBJECT_BUFFER)
        fail("adopt: this is an image, not a buffer");
    if (about<cl_context>(memory, CL_MEM_CONTEXT) != context.handle()) {
        fail(
            "adopt: the buffer is of another OpenCL context; adopt a queue of that context, and use its "
            "Device");
    }
    const auto flags = about<cl_mem_flags>(memory, CL_MEM_FLAGS);
    if ((flags & CL_MEM_WRITE_ONLY) != 0)
        fail("adopt: the buffer is CL_MEM_WRITE_ONLY, and Clave's kernels read");
    // A CPU driver hands this very pointer to kernels, whose aligned vector stores would fault.
    if ((flags & CL_MEM_USE_HOST_PTR) != 0 && context.info().unified_memory &&
        reinterpret_cast<std::uintptr_t>(about<void*>(memory, CL_MEM_HOST_PTR)) % context.alignment() != 0) {
        fail("adopt: the buffer's host memory must be aligned to {} bytes on {}", context.alignment(),
             context.info().name);
    }
}

AnyView adopt_buffer(const Device& device, cl_mem memory, DType dtype, const Shape& shape, Index offset) {
    require_usable(context_of(device, "adopt"), memory);
    const std::uint64_t room = about<std::size_t>(memory, CL_MEM_SIZE) / dtype.size();
    const auto first = static_cast<std::uint64_t>(offset.value());
    if (first > room || shape.size() > room - first) {
        fail("adopt: shape {} from item {} does not lie within the buffer's {} items of {}", shape,
             offset.value(), room, dtype);
    }
    // A sub-buffer can have none of its own, so it is taken as a place in its parent.
    auto* parent = about<cl_mem>(memory, CL_MEM_ASSOCIATED_MEMOBJECT);
    const auto origin = about<std::size_t>(memory, CL_MEM_OFFSET);
    if (origin % dtype.size() != 0) {
        fail("adopt: the sub-buffer starts at byte {}, which is not a multiple of the {} of an item", origin,
             dtype.size());
    }
    cl_mem whole = parent != nullptr ? parent : memory;
    const AnyView view = make_view(
        SharedStorages::instance().find_or_adopt(device, whole, about<std::size_t>(whole, CL_MEM_SIZE)),
        dtype, dense_layout(shape, static_cast<std::int64_t>(first + origin / dtype.size())));
    return (about<cl_mem_flags>(memory, CL_MEM_FLAGS) & CL_MEM_READ_ONLY) != 0 ? view.as_const() : view;
}

/// False only if each stride steps over all that the shorter ones reach.
bool may_repeat_items(const Layout& layout) {
    std::vector<std::pair<std::int64_t, std::int64_t>> axes;
    for (int axis = 0; axis < layout.shape.rank(); ++axis) {
        if (layout.shape[axis] > 1) axes.emplace_back(std::abs(layout.strides[axis]), layout.shape[axis] - 1);
    }
    std::ranges::sort(axes);
    std::int64_t reach = 0;
    for (const auto& [stride, steps] : axes) {
        if (stride <= reach) return true;
        reach += stride * steps;
    }
    return false;
}

}  // namespace

Loan lend(const AnyView& view) {
    constexpr std::string_view operation = "sharing an array";
    Recording::forbid("sharing an array with other code");
    Storage& storage = storage_of(view, operation);
    if (view.size() == 0) return {nullptr, dense_layout(view.shape()), nullptr};
    if (view.is_writable()) begin_write(view, operation);  // Clave cannot see whether it will be
    cl_mem memory = storage.buffer(operation, view.is_writable() ? Use::write : Use::read);
    ++storage.loans;
    Loan loan{memory, Access::layout(view), {&storage, [view](Storage* lent) { --lent->loans; }}};
    SharedStorages::instance().remember(memory, Access::storage(view));
    view.device().finish();
    return loan;
}

bool is_in_context_of(const Device& device, cl_mem buffer) {
    const Context& context = context_of(device, "adopt");
    require_driver();
    return about<cl_context>(buffer, CL_MEM_CONTEXT) == context.handle();
}

AnyView adopt_strided(const Device& device, cl_mem buffer, DType dtype, const Shape& shape,
                      std::span<const std::int64_t> strides, Index offset) {
    require_usable(context_of(device, "adopt"), buffer);
    const auto room = static_cast<std::int64_t>(about<std::size_t>(buffer, CL_MEM_SIZE) / dtype.size());
    const auto refuse = [&] {
        fail(
            "adopt: shape {} with its strides, from item {}, does not lie within the buffer's {} items of {}",
            shape, offset.value(), room, dtype);
    };
    if (std::ssize(strides) != shape.rank() || offset.value() < 0 || offset.value() >= room) refuse();
    Layout layout = dense_layout(shape);
    std::int64_t first = offset.value();
    std::int64_t last = first;
    for (int axis = 0; axis < shape.rank(); ++axis) {
        const auto steps = static_cast<std::int64_t>(shape[axis]) - 1;
        if (steps <= 0) continue;
        const std::int64_t stride = layout.strides[axis] = strides[axis];
        if (stride > (room - 1 - last) / steps || stride < -(first / steps)) refuse();
        (stride < 0 ? first : last) += stride * steps;
    }
    const AnyView span = adopt_buffer(device, buffer, dtype, last - first + 1, first);
    layout.offset = Access::layout(span).offset + offset.value() - first;
    const AnyView view = with_layout(span, layout);
    return may_repeat_items(layout) ? view.as_const() : view;
}

}  // namespace detail

namespace opencl {

using detail::context_of;

cl_device_id device(const Device& device) { return context_of(device, "opencl::device").device(); }

cl_context context(const Device& device) { return context_of(device, "opencl::context").handle(); }

cl_command_queue queue(const Device& device) { return context_of(device, "opencl::queue").queue().share(); }

cl_mem buffer(const AnyView& view) {
    constexpr std::string_view operation = "opencl::buffer";
    detail::Storage& storage = detail::storage_of(view, operation);
    if (!view.is_contiguous()) {
        detail::fail("{}: the view of shape {} is not contiguous; clone() it", operation, view.shape());
    }
    if (view.size() == 0) return nullptr;
    if (view.is_writable()) detail::begin_write(view, operation);  // Clave cannot see whether it will be
    cl_mem memory = storage.share(operation, view.is_writable() ? detail::Use::write : detail::Use::read);
    detail::SharedStorages::instance().remember(memory, detail::Access::storage(view));
    return memory;
}

std::uint64_t offset(const AnyView& view) {
    return static_cast<std::uint64_t>(detail::Access::layout(view).offset);
}

Device adopt(cl_command_queue queue) { return detail::device_on_queue(queue); }

AnyView adopt(const Device& device, cl_mem buffer, DType dtype, const Shape& shape, Index offset) {
    return detail::adopt_buffer(device, buffer, dtype, shape, offset);
}

}  // namespace opencl
}  // namespace clave
