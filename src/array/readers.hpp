#pragma once

#include "core/layout.hpp"

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

namespace clave::detail {

inline constexpr ByteRange every_byte{0, UINT64_MAX};

/// The parts of a storage that live expressions will read, so that a write can make just those stale.
class Readers {
public:
    /// A flag that the next write within the range sets.
    std::shared_ptr<const std::atomic<bool>> add(ByteRange range);
    void invalidate(ByteRange written);

private:
    struct Reader {
        ByteRange range;
        std::shared_ptr<std::atomic<bool>> stale;
    };

    std::atomic<bool> has_readers_{false};  ///< spares a launch the lock
    std::mutex mutex_;
    std::vector<Reader> readers_;
};

}  // namespace clave::detail
