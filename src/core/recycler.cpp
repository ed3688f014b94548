#include "core/recycler.hpp"

#include <array>
#include <new>
#include <utility>

namespace clave::detail {
namespace {

constexpr std::size_t block_step = 64;
#ifdef __SANITIZE_ADDRESS__
constexpr std::size_t block_sizes = 0;  // a kept block would hide a use after its release
#else
constexpr std::size_t block_sizes = 16;
#endif

struct FreeBlock {
    FreeBlock* next;
};

/// It has no destructor, since blocks may come back until the thread's very end.
thread_local struct FreeLists {
    std::array<FreeBlock*, block_sizes> first{};
    std::size_t room = 0;  ///< in steps
    bool was_opened = false;
} free_lists;

struct FreeListsOwner {
    FreeListsOwner() { free_lists.room = (2 << 20) / block_step; }
    FreeListsOwner(const FreeListsOwner&) = delete;
    FreeListsOwner& operator=(const FreeListsOwner&) = delete;
    ~FreeListsOwner() {
        free_lists.room = 0;
        for (FreeBlock*& block : free_lists.first) {
            while (block != nullptr) ::operator delete(std::exchange(block, block->next));
        }
    }
};

[[gnu::noinline]] void* new_block(std::size_t bytes) {
    if (!std::exchange(free_lists.was_opened, true)) {
        static thread_local const FreeListsOwner owner;
    }
    return ::operator new(bytes);
}

}  // namespace

void* take_block(std::size_t bytes) {
    const std::size_t list = (bytes - 1) / block_step;
    if (list >= block_sizes) return ::operator new(bytes);
    FreeLists& own = free_lists;
    FreeBlock* const block = own.first[list];
    if (block == nullptr) return new_block((list + 1) * block_step);
    own.first[list] = block->next;
    own.room += list + 1;
    return block;
}

void give_block(void* block, std::size_t bytes) noexcept {
    const std::size_t list = (bytes - 1) / block_step;
    FreeLists& own = free_lists;
    if (list >= block_sizes || list >= own.room) return ::operator delete(block);
    own.room -= list + 1;
    own.first[list] = new (block) FreeBlock{own.first[list]};
}

}  // namespace clave::detail
