#include "runtime/host_copy.hpp"

#include "runtime/trace/span.hpp"

#include <algorithm>
#include <chrono>
#include <condition_variable>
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

class Workers {
public:
    /// Never destroyed, since its threads live as long as the process.
    static Workers& instance() {
        static Workers* const workers = std::make_unique<Workers>().release();
        return *workers;
    }

    void add(Piece whole, std::uint64_t threads) {
        static const std::uint64_t cores = std::thread::hardware_concurrency();
        const std::scoped_lock lock(mutex_);
        for (std::size_t at = 0; at < whole.bytes; at += piece_bytes) {
            pieces_.push_back({whole.to + at, whole.from + at, std::min(piece_bytes, whole.bytes - at),
                               whole.bypass_cache, whole.pending, whole.is_step});
            ++*whole.pending;
        }
        waiting_ = pieces_.size();
        try {
            for (; started_ + 1 < std::min({threads, cores, std::uint64_t{pieces_.size()}}); ++started_)
                std::thread([this] { serve(); }).detach();
        } catch (const std::system_error&) {
            // Whoever waits does the rest.
        }
        if (asleep_ != 0) wake_.notify_all();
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
    [[noreturn]] void serve() {
        using Clock = std::chrono::steady_clock;
        for (;;) {
            for (auto last = Clock::now(); Clock::now() - last < spin_time; relax()) {
                if (run_one()) last = Clock::now();
            }
            std::unique_lock lock(mutex_);
            ++asleep_;
            wake_.wait(lock, [this] { return !pieces_.empty(); });
            --asleep_;
        }
    }

    std::mutex mutex_;
    std::condition_variable wake_;
    std::deque<Piece> pieces_;
    std::atomic<std::size_t> waiting_{0};
    std::uint64_t started_ = 0;
    std::uint64_t asleep_ = 0;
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
    Workers::instance().add(whole, threads);
}

void HostCopies::wait() noexcept {
    for (unsigned idle = 1; pending_ != 0;) {
        if (Workers::instance().run_one()) continue;
        // The thread that has the last piece may need this core.
        ++idle % 4096 == 0 ? std::this_thread::yield() : relax();
    }
}

}  // namespace clave::detail
