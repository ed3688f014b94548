#include "runtime/host_copy.hpp"

#include "core/thread_pool.hpp"
#include "runtime/trace/span.hpp"

#include <algorithm>
#include <chrono>
#include <cstring>
#include <deque>
#include <memory>
#include <mutex>
#include <system_error>
#include <thread>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace clave::detail {
namespace {

constexpr std::size_t piece_bytes = 256 << 10;

/// Waking a thread takes longer than copying a piece, so one stays awake over the gap between two chunks.
constexpr std::chrono::microseconds spin_time{300};

struct Piece {
    std::byte* to;
    const std::byte* from;
    std::size_t bytes;
    bool bypass_cache;
    std::atomic<std::size_t>* pending;
    bool is_step = false;  ///< of a transfer that a profile counts as a whole
};

void relax() {
#ifdef __SSE2__
    _mm_pause();
#endif
}

void copy(Piece piece) {
    const Span span(WorkKind::transfer, "host copy", piece.bytes);
    if (span) span->is_counted = !piece.is_step;
    span.moves_bytes();
#ifdef __SSE2__
    // memcpy streams only what is larger than the cache, which a piece never is.
    if (piece.bypass_cache) {
        std::size_t done = std::min(-reinterpret_cast<std::uintptr_t>(piece.to) % 64, piece.bytes);
        std::memcpy(piece.to, piece.from, done);
        for (; done + 64 <= piece.bytes; done += 64) {
            const auto* from = reinterpret_cast<const __m128i*>(piece.from + done);
            auto* to = reinterpret_cast<__m128i*>(piece.to + done);
            __builtin_prefetch(from + 128);
            for (int i = 0; i < 4; ++i) _mm_stream_si128(to + i, _mm_loadu_si128(from + i));
        }
        _mm_sfence();
        piece = {piece.to + done, piece.from + done, piece.bytes - done, false, nullptr};
    }
#endif
    std::memcpy(piece.to, piece.from, piece.bytes);
}

/// The pieces of all copies, which their owners and some threads of the pool take in turn.
class CopyQueue {
public:
    /// Never destroyed, since a helper may still spin during exit.
    static CopyQueue& instance() {
        static CopyQueue* const queue = std::make_unique<CopyQueue>().release();
        return *queue;
    }

    void add(Piece whole, std::uint64_t threads) {
        std::unique_lock lock(mutex_);
        for (std::size_t at = 0; at < whole.bytes; at += piece_bytes) {
            pieces_.push_back({whole.to + at, whole.from + at, std::min(piece_bytes, whole.bytes - at),
                               whole.bypass_cache, whole.pending, whole.is_step});
            ++*whole.pending;
        }
        waiting_ = pieces_.size();
        const std::uint64_t wanted = std::min({threads, core_count(), std::uint64_t{pieces_.size()} + 1});
        lock.unlock();
        try {
            for (auto missing = static_cast<std::int64_t>(wanted) - 1 - helpers_; missing > 0; --missing) {
                run_on_pool([this] { help(); });
                ++helpers_;
            }
        } catch (const std::system_error&) {
            return;  // whoever waits does the rest
        }
    }

    bool run_one() {
        if (waiting_.load(std::memory_order_relaxed) == 0) return false;
        std::unique_lock lock(mutex_, std::try_to_lock);  // sleeping on it would cost more than a piece
        if (!lock || pieces_.empty()) return false;
        const Piece piece = pieces_.front();
        pieces_.pop_front();
        waiting_ = pieces_.size();
        lock.unlock();
        copy(piece);
        --*piece.pending;
        return true;
    }

private:
    void help() {
        using Clock = std::chrono::steady_clock;
        for (;;) {
            for (auto last = Clock::now(); Clock::now() - last < spin_time; relax()) {
                if (run_one()) last = Clock::now();
            }
            const std::scoped_lock lock(mutex_);
            if (!pieces_.empty()) continue;
            --helpers_;
            return;
        }
    }

    std::mutex mutex_;
    std::deque<Piece> pieces_;
    std::atomic<std::size_t> waiting_{0};
    std::atomic<std::int64_t> helpers_{0};  ///< signed, since one may end before it is counted
};

}  // namespace

void HostCopies::start(void* to, const void* from, std::size_t bytes, std::uint64_t threads,
                       bool bypass_cache) {
    const Piece whole{static_cast<std::byte*>(to),
                      static_cast<const std::byte*>(from),
                      bytes,
                      bypass_cache,
                      &pending_,
                      Span::is_open()};
    if (bytes <= piece_bytes) return copy(whole);
    CopyQueue::instance().add(whole, threads);
}

void HostCopies::wait() noexcept {
    for (unsigned idle = 1; pending_ != 0;) {
        if (CopyQueue::instance().run_one()) continue;
        // The thread that has the last piece may need this core.
        ++idle % 4096 == 0 ? std::this_thread::yield() : relax();
    }
}

}  // namespace clave::detail
