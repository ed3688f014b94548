#include "runtime/loader.hpp"

#include "os/os.hpp"
#include "runtime/pocl.hpp"

namespace clave::detail {

std::string open_loader() {
    choose_pocl_folder();
    std::string reason;
    void* library = os::open_library(os::opencl_library, reason);
    const char* missing = nullptr;
    const auto find = [&](const char* name) {
        void* address = os::find_function(library, name);
        if (address == nullptr) missing = name;
        return address;
    };
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name
#define CLAVE_FIND(function) function = reinterpret_cast<decltype(function)>(find(#function));
    CLAVE_OPENCL_FUNCTIONS(CLAVE_FIND)
#undef CLAVE_FIND
    if (missing == nullptr) return {};
    return library == nullptr ? reason : std::string(os::opencl_library) + " lacks " + missing;
}

}  // namespace clave::detail
