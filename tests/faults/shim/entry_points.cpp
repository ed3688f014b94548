// Defines every function on the library's own list, so that one that is added there is covered here.

#include "driver.hpp"
#include "injection.hpp"
#include "ledger.hpp"

#include <dlfcn.h>

#include <tuple>
#include <type_traits>

namespace clave::shim {
namespace {

template <class T, class... Options>
constexpr bool is_one_of = (std::is_same_v<T, Options> || ...);

template <class T>
constexpr bool is_counted =
    is_one_of<T, cl_context, cl_command_queue, cl_mem, cl_program, cl_kernel, cl_sampler, cl_event>;

void* find_extension(cl_platform_id platform, const char* name);

void load_driver() {
    void* loader = dlopen("libOpenCL.so.1", RTLD_NOW);
#define CLAVE_FIND(function) \
    driver::function = reinterpret_cast<decltype(driver::function)>(dlsym(loader, #function));
    CLAVE_OPENCL_FUNCTIONS(CLAVE_FIND)
#undef CLAVE_FIND
    driver::clGetExtensionFunctionAddressForPlatform = find_extension;
    memoise_programs();
    model_a_strict_device();
}

void require_driver() { [[maybe_unused]] static const bool loaded = (load_driver(), true); }

template <class T>
bool is_usable(T argument, std::string_view function) {
    if constexpr (is_counted<T>) return is_alive(argument, function);
    return true;
}

template <class T>
void note_if_event(T argument) {
    if constexpr (std::is_same_v<T, cl_event*>) {
        if (argument != nullptr && *argument != nullptr) note_created(*argument);
    }
}

template <class Result, class... Args>
Result refuse(cl_int status, Args... args) {
    if constexpr (std::is_same_v<Result, cl_int>) {
        return status;
    } else {
        [[maybe_unused]] const auto last = std::get<sizeof...(Args) - 1>(std::tuple(args...));
        if constexpr (std::is_same_v<decltype(last), cl_int* const>) {
            if (last != nullptr) *last = status;
        }
        return nullptr;
    }
}

/// The calls that take one object and nothing else.
cl_int intercept_on(std::string_view name, auto function, auto* object, cl_int status) {
    if (name.starts_with("clRelease")) {
        // Nobody could do anything about a failed release, so the object goes all the same.
        if (note_released(object)) {
            forget_program(object);
            forget_in_model(object);
        }
        function(object);
        return status;
    }
    if (name == "clFinish" && device_is_lost()) function(object);  // nothing runs on a lost device
    if (status != CL_SUCCESS) return status;
    if (name.starts_with("clRetain")) note_retained(object);
    return function(object);
}

template <class Result, class... Args>
Result intercept(std::string_view name, Result (*function)(Args...), Args... args) {
    if (!(is_usable(args, name) && ...)) return refuse<Result>(CL_INVALID_VALUE, args...);
    const cl_int status = status_for(name);
    if constexpr (sizeof...(Args) == 1) {
        return intercept_on(name, function, args..., status);
    } else {
        if (status != CL_SUCCESS) return refuse<Result>(status, args...);
        Result result = function(args...);
        if constexpr (is_counted<Result>) {
            if (result != nullptr) note_created(result);
        }
        (note_if_event(args), ...);
        return result;
    }
}

cl_mem create_buffer_nv(cl_context context, cl_mem_flags flags, cl_bitfield /*location*/, std::size_t size,
                        void* host, cl_int* status) {
    cl_mem buffer = intercept("clCreateBufferNV", driver::clCreateBuffer, context,
                              cl_mem_flags{flags | CL_MEM_ALLOC_HOST_PTR}, size, host, status);
    if (buffer != nullptr) model_as_nvidias(buffer);
    return buffer;
}

void* find_extension(cl_platform_id /*platform*/, const char* name) {
    return std::string_view(name) == "clCreateBufferNV" ? reinterpret_cast<void*>(create_buffer_nv) : nullptr;
}

}  // namespace
}  // namespace clave::shim

// An indirect function spares writing out each signature. Its resolver runs before a sanitizer has started.
// NOLINTBEGIN(bugprone-macro-parentheses, readability-identifier-naming, readability-redundant-declaration)
#define CLAVE_DEFINE(function)                                                                     \
    extern "C" __attribute__((                                                                     \
        no_sanitize("address", "thread", "undefined"))) decltype(&function) resolve_##function() { \
        return [](auto... args) {                                                                  \
            clave::shim::require_driver();                                                         \
            return clave::shim::intercept(#function, clave::shim::driver::function, args...);      \
        };                                                                                         \
    }                                                                                              \
    extern "C" decltype(function) function __attribute__((ifunc("resolve_" #function)));
CLAVE_OPENCL_FUNCTIONS(CLAVE_DEFINE)
// NOLINTEND(bugprone-macro-parentheses, readability-identifier-naming, readability-redundant-declaration)
