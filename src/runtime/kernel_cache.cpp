#include "runtime/kernel_cache.hpp"

#include <algorithm>

namespace clave::detail {

KernelPtr KernelCache::find(Key key) {
    const std::scoped_lock lock(mutex_);
    const auto found = entries_.find(key);
    if (found == entries_.end()) return nullptr;
    found->second.last_use = ++clock_;
    return found->second.compilation->kernel;
}

std::shared_ptr<KernelCache::Compilation> KernelCache::compilation_for(const std::string& digest) {
    const std::scoped_lock lock(mutex_);
    std::erase_if(by_digest_, [](const auto& each) { return each.second.expired(); });
    std::weak_ptr<Compilation>& known = by_digest_[digest];
    std::shared_ptr<Compilation> compilation = known.lock();
    if (!compilation) known = compilation = std::make_shared<Compilation>();
    return compilation;
}

KernelPtr KernelCache::add(Key key, const std::string& digest, const std::function<KernelPtr()>& build) {
    const std::shared_ptr<Compilation> compilation = compilation_for(digest);
    {
        // A build takes long, and must not hold up other kernels.
        const std::scoped_lock building(compilation->building);
        if (!compilation->kernel) compilation->kernel = build();
    }
    decltype(entries_)::node_type dropped;  // whose release may wait, and so outlasts the lock
    const std::scoped_lock lock(mutex_);
    entries_.try_emplace({key.first, std::string(key.second)}, Entry{compilation, ++clock_});
    if (entries_.size() > capacity_) {
        dropped = entries_.extract(
            std::ranges::min_element(entries_, {}, [](const auto& each) { return each.second.last_use; }));
    }
    return compilation->kernel;
}

std::size_t KernelCache::size() const {
    const std::scoped_lock lock(mutex_);
    return std::count_if(by_digest_.begin(), by_digest_.end(),
                         [](const auto& each) { return !each.second.expired(); });
}

}  // namespace clave::detail
