#include "runtime/huge_pages.hpp"

#include <sys/mman.h>

namespace clave::detail {
namespace {

struct Pages {
    explicit Pages(std::size_t bytes)
        : size(bytes),
          start(mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) {}
    Pages(const Pages&) = delete;
    Pages& operator=(const Pages&) = delete;
    ~Pages() {
        if (start != MAP_FAILED) munmap(start, size);
    }

    std::size_t size;
    void* start;
};

void CL_CALLBACK free_pages(cl_mem /*buffer*/, void* pages) {
    const std::unique_ptr<Pages> owner(static_cast<Pages*>(pages));
}

}  // namespace

cl_mem create_in_huge_pages(cl_context context, std::size_t size, cl_int& status) {
    auto pages = std::make_unique<Pages>(size);
    status = CL_OUT_OF_HOST_MEMORY;
    if (pages->start == MAP_FAILED) return nullptr;
    madvise(pages->start, size, MADV_HUGEPAGE);
    MemoryHandle memory(
        clCreateBuffer(context, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, size, pages->start, &status));
    if (status == CL_SUCCESS)
        status = clSetMemObjectDestructorCallback(memory.get(), free_pages, pages.get());
    if (status != CL_SUCCESS) return nullptr;
    static_cast<void>(pages.release());  // the callback owns them now
    return memory.release();
}

}  // namespace clave::detail
