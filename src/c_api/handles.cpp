#include "c_api/handles.hpp"

#include <unordered_map>

namespace clave::c_api {
namespace {

struct Table {
    struct Entry {
        std::string_view kind;
        std::shared_ptr<void> object;
    };

    /// Never destroyed, since exit handlers and other threads may still use their handles.
    static Table& instance() {
        static Table& table = *std::make_unique<Table>().release();
        return table;
    }

    // Each handle is a new generation. An odd stride visits all 2^31 numbers before it repeats one, and
    // scatters them, so that a count or a handle that is off by a little is not taken for another handle.
    std::int32_t next_handle() {
        constexpr std::int32_t least = 1 << 24;
        while (true) {
            const auto handle = static_cast<std::int32_t>((++generation * 0x4F1BBCDDU) & INT32_MAX);
            if (handle >= least && !entries.contains(handle)) return handle;
        }
    }

    Entry& at(std::string_view kind, std::int32_t handle, std::string_view parameter) {
        const auto found = entries.find(handle);
        if (found == entries.end()) {
            fail<HandleError>(
                "'{}' is {}, which is not a {}: {}", parameter, handle, kind,
                handle == 0 ? "it was never set, or making it failed" : "it was released, or never was one");
        }
        if (found->second.kind != kind)
            fail<HandleError>("'{}' is a {}, not a {}", parameter, found->second.kind, kind);
        return found->second;
    }

    std::mutex mutex;
    std::unordered_map<std::int32_t, Entry> entries;
    std::uint32_t generation = 0;
};

}  // namespace

std::int32_t add_handle(std::string_view kind, std::shared_ptr<void> object) {
    Table& table = Table::instance();
    const std::scoped_lock lock(table.mutex);
    const std::int32_t handle = table.next_handle();
    table.entries[handle] = {kind, std::move(object)};
    return handle;
}

std::shared_ptr<void> find_handle(std::string_view kind, std::int32_t handle, std::string_view parameter) {
    Table& table = Table::instance();
    const std::scoped_lock lock(table.mutex);
    return table.at(kind, handle, parameter).object;
}

void remove_handle(std::string_view kind, std::int32_t handle, std::string_view parameter) {
    Table& table = Table::instance();
    std::shared_ptr<void> object;  // destroyed after the lock, since that may wait for the device
    const std::scoped_lock lock(table.mutex);
    object.swap(table.at(kind, handle, parameter).object);
    table.entries.erase(handle);
}

}  // namespace clave::c_api
