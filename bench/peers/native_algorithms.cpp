// The host's side of the algorithm jobs.

#include "peers/peers.hpp"

#include <algorithm>
#include <cstring>

namespace bench::native {
namespace {

using Word = std::uint32_t;

template <class T>
std::span<const T> input(const Problem& problem, std::size_t which = 0) {
    return {reinterpret_cast<const T*>(problem.inputs.at(which).data()), problem.count};
}

template <class T>
Reader reader(const std::shared_ptr<std::vector<T>>& items) {
    return [items](std::size_t /*output*/, std::span<std::byte> host) {
        std::memcpy(host.data(), items->data(), host.size());
        return items->size();
    };
}

template <class T>
Contender sorter(std::span<const T> unsorted, bool stable) {
    const auto keys = std::make_shared<std::vector<T>>();
    const auto restore = [keys, own = std::vector(unsorted.begin(), unsorted.end())] { *keys = own; };
    const auto call = [keys, stable] {
        stable ? std::stable_sort(keys->begin(), keys->end()) : std::sort(keys->begin(), keys->end());
    };
    return {stable ? "std::stable_sort" : "std::sort",
            timed(
                call, [] {}, restore),
            {},
            reader(keys)};
}

/// Each pair is one 64-bit number, packed off the clock. The values rise, so that this order is the stable
/// one.
Contender pair_sorter(std::span<const Word> keys, std::span<const Word> values) {
    std::vector<std::uint64_t> pairs(keys.size());
    for (std::size_t i = 0; i < pairs.size(); ++i) pairs[i] = std::uint64_t{keys[i]} << 32 | values[i];
    Contender contender = sorter<std::uint64_t>(pairs, false);
    contender.read = [read = contender.read, pairs](std::size_t which, std::span<std::byte> host) mutable {
        const std::size_t length = read(0, std::as_writable_bytes(std::span(pairs)));
        std::transform(
            pairs.begin(), pairs.end(), reinterpret_cast<Word*>(host.data()),
            [which](std::uint64_t pair) { return static_cast<Word>(which == 0 ? pair >> 32 : pair); });
        return length;
    };
    return contender;
}

Contender histogram(Floats values) {
    const auto result = std::make_shared<std::vector<std::int64_t>>(bin_count, -1);
    const auto call = [result, values] {
        std::int64_t counts[bin_count] = {};
#pragma omp parallel for reduction(+ : counts)
        for (const float value : values) {
            if (value >= -1 && value < 1) ++counts[static_cast<int>((value + 1) * (bin_count / 2.0F))];
        }
        result->assign(std::begin(counts), std::end(counts));
    };
    return {"native", timed(call, [] {}), {}, reader(result)};
}

}  // namespace

std::optional<Contender> solve(const Problem& problem) {
    switch (problem.algorithm) {
        case Algorithm::histogram: return histogram(input<float>(problem));
        case Algorithm::sort: return sorter(input<Word>(problem), false);
        case Algorithm::sort_wide: return sorter(input<std::uint64_t>(problem), false);
        case Algorithm::sort_pairs: return pair_sorter(input<Word>(problem), input<Word>(problem, 1));
        case Algorithm::merge_sort: return sorter(input<Word>(problem), true);
        default: return std::nullopt;
    }
}

}  // namespace bench::native
