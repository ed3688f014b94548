#include "runtime/cl.hpp"

#include "core/fail.hpp"
#include "core/interrupt.hpp"

namespace clave::detail {
namespace {

thread_local struct {
    int stepwise = 0;
    int of_own_arrays = 0;
    bool has_stepped = false;
} writes;

std::string_view status_name(cl_int status) {
// clang-format off
#define CLAVE_NAME(code) case code: return #code
    // clang-format on
    switch (status) {
        CLAVE_NAME(CL_DEVICE_NOT_FOUND);
        CLAVE_NAME(CL_DEVICE_NOT_AVAILABLE);
        CLAVE_NAME(CL_COMPILER_NOT_AVAILABLE);
        CLAVE_NAME(CL_MEM_OBJECT_ALLOCATION_FAILURE);
        CLAVE_NAME(CL_OUT_OF_RESOURCES);
        CLAVE_NAME(CL_OUT_OF_HOST_MEMORY);
        CLAVE_NAME(CL_PROFILING_INFO_NOT_AVAILABLE);
        CLAVE_NAME(CL_MEM_COPY_OVERLAP);
        CLAVE_NAME(CL_IMAGE_FORMAT_MISMATCH);
        CLAVE_NAME(CL_IMAGE_FORMAT_NOT_SUPPORTED);
        CLAVE_NAME(CL_BUILD_PROGRAM_FAILURE);
        CLAVE_NAME(CL_MAP_FAILURE);
        CLAVE_NAME(CL_MISALIGNED_SUB_BUFFER_OFFSET);
        CLAVE_NAME(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
        CLAVE_NAME(CL_COMPILE_PROGRAM_FAILURE);
        CLAVE_NAME(CL_LINKER_NOT_AVAILABLE);
        CLAVE_NAME(CL_LINK_PROGRAM_FAILURE);
        CLAVE_NAME(CL_DEVICE_PARTITION_FAILED);
        CLAVE_NAME(CL_KERNEL_ARG_INFO_NOT_AVAILABLE);
        CLAVE_NAME(CL_INVALID_VALUE);
        CLAVE_NAME(CL_INVALID_DEVICE_TYPE);
        CLAVE_NAME(CL_INVALID_PLATFORM);
        CLAVE_NAME(CL_INVALID_DEVICE);
        CLAVE_NAME(CL_INVALID_CONTEXT);
        CLAVE_NAME(CL_INVALID_QUEUE_PROPERTIES);
        CLAVE_NAME(CL_INVALID_COMMAND_QUEUE);
        CLAVE_NAME(CL_INVALID_HOST_PTR);
        CLAVE_NAME(CL_INVALID_MEM_OBJECT);
        CLAVE_NAME(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
        CLAVE_NAME(CL_INVALID_IMAGE_SIZE);
        CLAVE_NAME(CL_INVALID_SAMPLER);
        CLAVE_NAME(CL_INVALID_BINARY);
        CLAVE_NAME(CL_INVALID_BUILD_OPTIONS);
        CLAVE_NAME(CL_INVALID_PROGRAM);
        CLAVE_NAME(CL_INVALID_PROGRAM_EXECUTABLE);
        CLAVE_NAME(CL_INVALID_KERNEL_NAME);
        CLAVE_NAME(CL_INVALID_KERNEL_DEFINITION);
        CLAVE_NAME(CL_INVALID_KERNEL);
        CLAVE_NAME(CL_INVALID_ARG_INDEX);
        CLAVE_NAME(CL_INVALID_ARG_VALUE);
        CLAVE_NAME(CL_INVALID_ARG_SIZE);
        CLAVE_NAME(CL_INVALID_KERNEL_ARGS);
        CLAVE_NAME(CL_INVALID_WORK_DIMENSION);
        CLAVE_NAME(CL_INVALID_WORK_GROUP_SIZE);
        CLAVE_NAME(CL_INVALID_WORK_ITEM_SIZE);
        CLAVE_NAME(CL_INVALID_GLOBAL_OFFSET);
        CLAVE_NAME(CL_INVALID_EVENT_WAIT_LIST);
        CLAVE_NAME(CL_INVALID_EVENT);
        CLAVE_NAME(CL_INVALID_OPERATION);
        CLAVE_NAME(CL_INVALID_GL_OBJECT);
        CLAVE_NAME(CL_INVALID_BUFFER_SIZE);
        CLAVE_NAME(CL_INVALID_MIP_LEVEL);
        CLAVE_NAME(CL_INVALID_GLOBAL_WORK_SIZE);
        CLAVE_NAME(CL_INVALID_PROPERTY);
        CLAVE_NAME(CL_INVALID_IMAGE_DESCRIPTOR);
        CLAVE_NAME(CL_INVALID_COMPILER_OPTIONS);
        CLAVE_NAME(CL_INVALID_LINKER_OPTIONS);
        CLAVE_NAME(CL_INVALID_DEVICE_PARTITION_COUNT);
        default: return "a vendor's own error";
    }
#undef CLAVE_NAME
}

std::string status_message(cl_int status, std::string_view attempt, std::string_view remark) {
    return fmt::format("{} failed: {} ({}){}{}", attempt, status_name(status), status,
                       remark.empty() ? "" : "; ", remark);
}

}  // namespace

void throw_status(cl_int status, std::string_view attempt, std::string_view remark) {
    const bool is_half_written = writes.stepwise != 0 && writes.has_stepped && writes.of_own_arrays == 0;
    if (is_shortage(status) && !is_half_written) throw OutOfMemory(status_message(status, attempt, remark));
    throw_device_error(status, attempt, remark);
}

void throw_device_error(cl_int status, std::string_view attempt, std::string_view remark) {
    throw DeviceError(status_message(status, attempt, remark), status);
}

StepwiseWrite::StepwiseWrite() {
    if (writes.stepwise++ == 0) writes.has_stepped = false;
}

StepwiseWrite::~StepwiseWrite() {
    if (--writes.stepwise == 0) postpone_interrupts(false);
}

void StepwiseWrite::note_step() noexcept {
    auto& own = writes;
    own.has_stepped = true;
    if (own.stepwise != 0 && own.of_own_arrays == 0) postpone_interrupts(true);
}

PrivateWrite::PrivateWrite() { ++writes.of_own_arrays; }

PrivateWrite::~PrivateWrite() { --writes.of_own_arrays; }

}  // namespace clave::detail
