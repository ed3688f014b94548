#pragma once

// The inputs of the algorithm jobs, and exact checks of their outputs that take one parallel pass.

#include "algorithm.hpp"
#include "harness.hpp"

#include <clave/device.hpp>

#include <array>
#include <memory>

namespace bench {

enum class Data : std::uint8_t {
    random,
    sorted,
    constant,
    skewed,  ///< each bit is set in one item of 16
};

struct Problem {
    Algorithm algorithm;
    std::size_t count;
    std::vector<std::span<const std::byte>> inputs{};
    std::vector<std::size_t> output_bytes{};
    std::function<bool(const Reader&)> is_solved{};

    /// A sort works in its outputs, which must be restored from the inputs before each call.
    bool is_sort() const { return algorithm >= Algorithm::sort; }
    /// `Contender::time` for this kind of problem.
    std::function<double(int)> timer(std::function<void()> restore, std::function<void()> call,
                                     std::function<void()> finish) const;
};

/// Makes problems in the same host memory, since first touching gigabytes takes longer than sorting them.
class Problems {
public:
    explicit Problems(std::size_t largest_count);

    /// `count` is a power of two. `data` is for `sort` and `histogram`. The problem lasts until the next.
    Problem make(Algorithm algorithm, std::size_t count, Data data = Data::random) const;

private:
    template <class Item>
    auto add_input(Problem& problem, Item item) const;
    /// An output's first items; none if the contender made another number of them.
    template <class T>
    std::span<const T> fetch(const Reader& read, std::size_t output, std::size_t count) const;

    void pose_scan(Problem& problem) const;
    void pose_compress(Problem& problem) const;
    void pose_runs(Problem& problem) const;
    void pose_permutation(Problem& problem) const;
    void pose_histogram(Problem& problem, Data data) const;
    template <class Key>
    void pose_sort(Problem& problem, Key key) const;
    void pose_pairs(Problem& problem) const;

    std::array<std::unique_ptr<std::byte[]>, 2> inputs_;
    std::array<std::unique_ptr<std::byte[]>, 2> outputs_;
};

Contender solve_with_clave(const clave::Device& device, const Problem& problem);

}  // namespace bench
