// What a CPU's driver forgives and a GPU's does not, and commands that fail after they were accepted.

#include "driver.hpp"
#include "injection.hpp"
#include "ledger.hpp"
#include "state.hpp"

#include <algorithm>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

namespace clave::shim {
namespace {

/// The host writes to `copy`, which reaches the buffer only when it is unmapped.
struct Mapping {
    void* real;
    std::vector<std::byte> copy;

    void* host() { return copy.empty() ? real : copy.data(); }
};

struct Model {
    std::multimap<const void*, Mapping> mappings;  ///< by buffer
    std::set<const void*> nvidias_buffers;
    std::set<const void*> failed_events;
    std::set<const void*> busy_queues;
};

/// Otherwise a new buffer may hold the right answer, left there by the trial before.
void spoil_new_buffers() {
    static const auto create = driver::clCreateBuffer;
    driver::clCreateBuffer = [](cl_context context, cl_mem_flags flags, std::size_t size, void* host,
                                cl_int* status) {
        if (host != nullptr || size > 1 << 20) return create(context, flags, size, host, status);
        std::string rubbish(size, '\x5A');
        return create(context, flags | CL_MEM_COPY_HOST_PTR, size, rubbish.data(), status);
    };
}

void model_mappings() {
    static const auto map = driver::clEnqueueMapBuffer;
    static const auto unmap = driver::clEnqueueUnmapMemObject;
    driver::clEnqueueMapBuffer = [](cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags use,
                                    std::size_t offset, std::size_t size, cl_uint count,
                                    const cl_event* after, cl_event* event, cl_int* status) -> void* {
        auto* real = static_cast<std::byte*>(
            map(queue, buffer, blocks, use, offset, size, count, after, event, status));
        if (real == nullptr) return nullptr;
        cl_mem_flags flags = 0;
        driver::clGetMemObjectInfo(buffer, CL_MEM_FLAGS, sizeof flags, &flags, nullptr);
        const bool copies = blocks != 0 && (use & CL_MAP_WRITE) != 0 && (flags & CL_MEM_ALLOC_HOST_PTR) == 0;
        const Locked<Model> model;
        if (blocks != 0) model->busy_queues.erase(queue);
        return model->mappings.emplace(buffer, Mapping{real, {real, real + (copies ? size : 0)}})
            ->second.host();
    };
    driver::clEnqueueUnmapMemObject = [](cl_command_queue queue, cl_mem buffer, void* host, auto... rest) {
        const Locked<Model> model;
        if (model->nvidias_buffers.contains(buffer)) complain("NVIDIA leaks at each unmap of a host buffer");
        for (auto [each, end] = model->mappings.equal_range(buffer); each != end; ++each) {
            if (each->second.host() != host) continue;
            const Mapping mapping = std::move(model->mappings.extract(each).mapped());
            std::copy(mapping.copy.begin(), mapping.copy.end(), static_cast<std::byte*>(mapping.real));
            return unmap(queue, buffer, mapping.real, rest...);
        }
        complain("clEnqueueUnmapMemObject got memory that is not mapped");
        return CL_INVALID_VALUE;
    };
}

decltype(&clEnqueueMarkerWithWaitList) enqueue_marker;

cl_int run_or_drop(std::string_view function, cl_command_queue queue, cl_event* event, auto command) {
    if (!drops(function, event != nullptr)) return command();
    if (event == nullptr) return CL_SUCCESS;
    const cl_int status = enqueue_marker(queue, 0, nullptr, event);
    Locked<Model>()->failed_events.insert(*event);
    return status;
}

template <auto& Function>
void model_transfer(std::string_view function) {
    static const auto transfer = Function;
    static const std::string_view name = function;
    Function = [](cl_command_queue queue, cl_mem buffer, cl_bool blocks, std::size_t offset, std::size_t size,
                  auto* host, cl_uint count, const cl_event* after, cl_event* event) {
        const auto command = [&] {
            return transfer(queue, buffer, blocks, offset, size, host, count, after, event);
        };
        if (blocks != 0) {
            Locked<Model>()->busy_queues.erase(queue);
            return command();
        }
        Locked<Model>()->busy_queues.insert(queue);
        return run_or_drop(name, queue, event, command);
    };
}

void model_commands() {
    static const auto launch = driver::clEnqueueNDRangeKernel;
    static const auto finish = driver::clFinish;
    enqueue_marker = driver::clEnqueueMarkerWithWaitList;
    model_transfer<driver::clEnqueueReadBuffer>("clEnqueueReadBuffer");
    model_transfer<driver::clEnqueueWriteBuffer>("clEnqueueWriteBuffer");
    driver::clEnqueueNDRangeKernel = [](cl_command_queue queue, cl_kernel kernel, cl_uint rank,
                                        const std::size_t* offset, const std::size_t* global,
                                        const std::size_t* local, cl_uint count, const cl_event* after,
                                        cl_event* event) {
        Locked<Model>()->busy_queues.insert(queue);
        return run_or_drop("clEnqueueNDRangeKernel", queue, event, [&] {
            return launch(queue, kernel, rank, offset, global, local, count, after, event);
        });
    };
    driver::clEnqueueMarkerWithWaitList = [](cl_command_queue queue, cl_uint count, const cl_event* after,
                                             cl_event* event) {
        return run_or_drop("clEnqueueMarkerWithWaitList", queue, event,
                           [&] { return enqueue_marker(queue, count, after, event); });
    };
    driver::clFinish = [](cl_command_queue queue) {
        Locked<Model>()->busy_queues.erase(queue);
        return finish(queue);
    };
}

bool has_failed(cl_event event) { return Locked<Model>()->failed_events.contains(event); }

void model_events() {
    static const auto ask = driver::clGetEventInfo;
    static const auto wait = driver::clWaitForEvents;
    driver::clGetEventInfo = [](cl_event event, cl_event_info key, std::size_t size, void* value,
                                std::size_t* written) {
        const cl_int status = ask(event, key, size, value, written);
        auto* state = static_cast<cl_int*>(value);
        if (key == CL_EVENT_COMMAND_EXECUTION_STATUS && *state == CL_COMPLETE && has_failed(event))
            *state = dropped_status;
        return status;
    };
    driver::clWaitForEvents = [](cl_uint count, const cl_event* events) {
        const cl_int status = wait(count, events);
        return std::any_of(events, events + count, has_failed) ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST
                                                               : status;
    };
}

/// A callback is an object in the ledger until it runs, since it has memory to free.
void model_callbacks() {
    struct Callback {
        void(CL_CALLBACK* function)(cl_mem, void*);
        void* data;
    };
    static const auto set = driver::clSetMemObjectDestructorCallback;
    driver::clSetMemObjectDestructorCallback = [](cl_mem buffer, auto function, void* data) {
        const auto call = [](cl_mem dead, void* own) {
            const std::unique_ptr<Callback> callback(static_cast<Callback*>(own));
            callback->function(dead, callback->data);
            note_released(own);
        };
        Callback* callback = std::make_unique<Callback>(Callback{function, data}).release();
        note_created(callback);
        return set(buffer, call, callback);
    };
}

/// Lists NVIDIA's extension for host buffers, which the shim provides.
void offer_host_buffers() {
    static const auto ask = driver::clGetDeviceInfo;
    driver::clGetDeviceInfo = [](cl_device_id device, cl_device_info key, std::size_t size, void* value,
                                 std::size_t* written) {
        if (key != CL_DEVICE_EXTENSIONS) return ask(device, key, size, value, written);
        constexpr std::string_view added = "cl_nv_create_buffer ";
        char* rest =
            value != nullptr ? std::copy(added.begin(), added.end(), static_cast<char*>(value)) : nullptr;
        const cl_int status = ask(device, key, value != nullptr ? size - added.size() : 0, rest, written);
        if (written != nullptr) *written += added.size();
        return status;
    };
}

}  // namespace

void model_a_strict_device() {
    spoil_new_buffers();
    model_mappings();
    model_commands();
    model_events();
    model_callbacks();
    offer_host_buffers();
}

void model_as_nvidias(const void* buffer) { Locked<Model>()->nvidias_buffers.insert(buffer); }

void forget_in_model(const void* object) {
    const Locked<Model> model;
    const bool may_be_mapped = model->nvidias_buffers.erase(object) != 0;
    if (model->mappings.erase(object) != 0 && !may_be_mapped)
        complain("a buffer was released while it was mapped");
    model->failed_events.erase(object);
    model->busy_queues.erase(object);
}

bool has_work_pending() { return !Locked<Model>()->busy_queues.empty(); }

}  // namespace clave::shim
