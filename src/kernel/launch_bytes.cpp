#include "kernel/launch_bytes.hpp"

#include "core/access.hpp"
#include "runtime/queue.hpp"

namespace clave::detail {

std::uint64_t launch_bytes(const RangeData& range, std::span<const Arg> args) {
    constexpr std::uint64_t widest_vector = 16;
    std::uint64_t bytes = 0;
    for (const Arg& each : args) {
        const ArgData& arg = Access::data(each);
        if (arg.kind == ArgData::Kind::image || arg.array.size() > widest_vector * volume(range.global))
            return 0;
        bytes += arg.array.size() * arg.array.dtype().size();
    }
    return bytes;
}

}  // namespace clave::detail
