#pragma once

// The one way in which `clave bench`, `clave tune` and the programs of bench/ take times. It is all in this
// header, since those programs see none of the library's internal symbols.

#include <algorithm>
#include <chrono>
#include <functional>
#include <vector>

namespace clave::detail {

/// Times queued work by the wall clock around a batch of calls and a finish.
struct Stopwatch {
    std::function<void()> call;
    std::function<void()> finish;
    /// For a call that consumes its input. It comes before each, off the clock, and each is then waited for.
    std::function<void()> reset{};
    int calls = 1;  ///< in a batch

    /// Of one call, averaged over a batch.
    double seconds() const {
        std::chrono::duration<double> total{};
        const int together = reset ? 1 : calls;
        for (int done = 0; done < calls; done += together) {
            if (reset) reset();
            finish();
            const auto start = std::chrono::steady_clock::now();
            for (int i = 0; i < together; ++i) call();
            finish();
            total += std::chrono::steady_clock::now() - start;
        }
        return total.count() / calls;
    }

    /// The same after a warm-up, for when other work has had the caches. A reset does that itself.
    double warm_seconds() const {
        if (!reset) call();
        return seconds();
    }

    /// Lengthens the batch until it takes so long, which also warms up.
    void fit_batch(double batch_seconds) {
        while (calls < 4096 && seconds() * calls < batch_seconds) calls *= 4;
    }
};

/// Of an odd number of values.
inline double median_of(std::vector<double> values) {
    std::sort(values.begin(), values.end());
    return values[values.size() / 2];
}

}  // namespace clave::detail
