#include "runtime/loader.hpp"

#include <dlfcn.h>

namespace clave::detail {

std::string open_loader() {
    void* library = dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_LOCAL);
    const std::string reason = library == nullptr ? dlerror() : "";
    const char* missing = nullptr;
    const auto find = [&](const char* name) {
        // What the program has already comes first: Oclgrind and tracers work by being preloaded.
        void* address = dlsym(RTLD_DEFAULT, name);
        if (address == nullptr && library != nullptr) address = dlsym(library, name);
        if (address == nullptr) missing = name;
        return address;
    };
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name
#define CLAVE_FIND(function) function = reinterpret_cast<decltype(function)>(find(#function));
    CLAVE_OPENCL_FUNCTIONS(CLAVE_FIND)
#undef CLAVE_FIND
    if (missing == nullptr) return {};
    return library == nullptr ? reason : std::string("libOpenCL.so.1 lacks ") + missing;
}

}  // namespace clave::detail
