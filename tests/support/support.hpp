#pragma once

#include <clave/clave.hpp>

#include <gtest/gtest.h>

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <random>
#include <string>
#include <string_view>
#include <vector>

namespace clave::test {

/// The device under test: the best one, or the one that CLAVE_DEVICE names.
const Device& dev();

/// Another device, or an empty handle where there is none.
Device other_device();

/// Whether CLAVE_THOROUGH=1 asks for whole sweeps, in place of samples.
bool is_thorough();

/// Whether floats under 2^-126 keep their value, which OpenCL leaves to the device.
inline bool keeps_subnormals() { return dev().info().platform != "rusticl"; }

/// Seeded. Floats lie in [-1, 1); integers take every value.
template <class T>
std::vector<T> random_values(std::size_t count, std::uint64_t seed) {
    std::mt19937_64 engine(seed);
    std::vector<T> values(count);
    for (T& value : values) {
        if constexpr (std::is_floating_point_v<T>) {
            value = static_cast<T>(0x1p-63 * static_cast<double>(static_cast<std::int64_t>(engine())));
        } else {
            value = static_cast<T>(engine());
        }
    }
    return values;
}

/// `item(i)` for each i below `count`, in order; i has the type of `count`.
template <class T, class Count>
std::vector<T> tabulate(Count count, const auto& item) {
    std::vector<T> values(count);
    for (Count i = 0; i < count; ++i) values[i] = static_cast<T>(item(i));
    return values;
}

/// Runs `work(0)` to `work(count - 1)` at once, and waits.
void on_threads(int count, const std::function<void(int)>& work);

/// How many kernels the action launches.
std::uint64_t launches_in(const std::function<void()>& action);

using Words = std::initializer_list<std::string_view>;

testing::AssertionResult contains(std::string_view text, Words words);

/// Whether the action throws an `E` whose message holds all the words.
template <class E = UsageError>
testing::AssertionResult refuses(const std::function<void()>& action, Words words) {
    try {
        action();
    } catch (const E& error) {
        return contains(error.what(), words);
    }
    return testing::AssertionFailure() << "nothing was thrown";
}

/// A folder that is removed with this. Its name has a space and an accent.
class TempFolder {
public:
    TempFolder();
    TempFolder(const TempFolder&) = delete;
    TempFolder& operator=(const TempFolder&) = delete;
    ~TempFolder();

    std::string path(std::string_view name) const;
    /// Makes the file's folders too, and gives its path.
    std::string write(std::string_view name, std::string_view content) const;

private:
    std::string root_;
};

}  // namespace clave::test
