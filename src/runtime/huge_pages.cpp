#include "runtime/huge_pages.hpp"

#include "os/os.hpp"

namespace clave::detail {
namespace {

using Pages = std::shared_ptr<void>;

void CL_CALLBACK free_pages(cl_mem /*buffer*/, void* pages) {
    const std::unique_ptr<Pages> owner(static_cast<Pages*>(pages));
}

}  // namespace

cl_mem create_in_huge_pages(cl_context context, std::size_t size, cl_int& status) {
    auto pages = std::make_unique<Pages>(os::allocate_huge_pages(size));
    status = CL_OUT_OF_HOST_MEMORY;
    if (!*pages) return nullptr;
    MemoryHandle memory(
        clCreateBuffer(context, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, size, pages->get(), &status));
    if (status == CL_SUCCESS)
        status = clSetMemObjectDestructorCallback(memory.get(), free_pages, pages.get());
    if (status != CL_SUCCESS) return nullptr;
    static_cast<void>(pages.release());  // the callback owns them now
    return memory.release();
}

}  // namespace clave::detail
