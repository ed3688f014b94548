#pragma once

#include "runtime/launch.hpp"

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>

namespace clave::detail {

struct Tuned;

/// A context's built-in kernels, of which it keeps those used last. One that it drops lives on with whoever
/// holds it, and the driver keeps it for the launches that are still queued.
class KernelCache {
public:
    /// A key need not spell out the tuning, since each tuning has its own.
    using Key = std::pair<const Tuned*, std::string_view>;

    explicit KernelCache(std::size_t capacity) : capacity_(capacity) {}

    /// Null if it is not kept.
    KernelPtr find(Key key);
    /// Keys with one digest share a kernel, which `build` makes once however many threads ask.
    KernelPtr add(Key key, const std::string& digest, const std::function<KernelPtr()>& build);
    /// How many different kernels it keeps.
    std::size_t size() const;

private:
    struct Compilation {
        std::mutex building;
        KernelPtr kernel;
    };
    struct Entry {
        std::shared_ptr<Compilation> compilation;
        std::uint64_t last_use = 0;
    };
    struct ByKey {
        using is_transparent = void;
        bool operator()(Key a, Key b) const {
            return a.first != b.first ? std::less()(a.first, b.first) : a.second < b.second;
        }
    };

    std::shared_ptr<Compilation> compilation_for(const std::string& digest);

    std::size_t capacity_;
    mutable std::mutex mutex_;
    std::uint64_t clock_ = 0;
    std::map<std::pair<const Tuned*, std::string>, Entry, ByKey> entries_;
    std::map<std::string, std::weak_ptr<Compilation>> by_digest_;
};

}  // namespace clave::detail
