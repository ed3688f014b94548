#include "problems.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace bench {
namespace {

using Word = std::uint32_t;

/// SplitMix64. An item that is a function of its position can be made again, instead of looked up.
std::uint64_t mix(std::uint64_t x) {
    x = (x + 1) * 0x9E3779B97F4A7C15;
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9;
    x = (x ^ x >> 27) * 0x94D049BB133111EB;
    return x ^ x >> 31;
}

Word random_word(std::size_t i) { return static_cast<Word>(mix(i)); }

Word word(Data data, std::size_t i, std::size_t count) {
    switch (data) {
        case Data::sorted: return static_cast<Word>((i << 32 | random_word(i)) >> std::countr_zero(count));
        case Data::constant: return random_word(0);
        case Data::skewed: {
            const std::uint64_t sparse = mix(2 * i) & mix(2 * i + 1);
            return static_cast<Word>(sparse & sparse >> 32);
        }
        default: return random_word(i);
    }
}

/// Each step maps the numbers under `count` onto themselves.
Word shuffled(std::size_t i, std::size_t count) {
    for (int round = 0; round < 3; ++round) {
        i = (i * 0x9E3779B1 + 1) & (count - 1);
        i ^= i >> std::countr_zero(count) / 2;
    }
    return static_cast<Word>(i);
}

/// Waking OpenMP's threads for less would leave them spinning beside a short job.
constexpr std::size_t block = 1 << 20;

std::uint64_t total(std::size_t count, auto term) {
    std::uint64_t sum = 0;
#pragma omp parallel for reduction(+ : sum) if (count > block)
    for (std::size_t i = 0; i < count; ++i) sum += term(i);
    return sum;
}

bool all(std::size_t count, auto holds) { return total(count, holds) == count; }

/// How many items before each block are kept, and last how many in all.
std::vector<std::size_t> kept_before(std::size_t count, auto is_kept) {
    std::vector<std::size_t> before((count + block - 1) / block + 1);
#pragma omp parallel for if (count > block)
    for (std::size_t first = 0; first < count; first += block) {
        std::size_t kept = 0;
        for (std::size_t i = first; i < std::min(first + block, count); ++i) kept += is_kept(i) ? 1 : 0;
        before[first / block + 1] = kept;
    }
    std::partial_sum(before.begin(), before.end(), before.begin());
    return before;
}

/// Whether `matches(position in the input, position in the output)` for each kept item.
bool all_kept(std::size_t count, const std::vector<std::size_t>& before, auto is_kept, auto matches) {
    std::size_t wrong = 0;
#pragma omp parallel for reduction(+ : wrong) if (count > block)
    for (std::size_t first = 0; first < count; first += block) {
        std::size_t place = before[first / block];
        for (std::size_t i = first; i < std::min(first + block, count); ++i) {
            if (is_kept(i) && !matches(i, place++)) ++wrong;
        }
    }
    return wrong == 0;
}

}  // namespace

std::function<double(int)> Problem::timer(std::function<void()> restore, std::function<void()> call,
                                          std::function<void()> finish) const {
    if (is_sort()) return timed(std::move(call), std::move(finish), std::move(restore));
    return timed(std::move(call), std::move(finish));
}

Problems::Problems(std::size_t largest_count) {
    for (auto* pair : {&inputs_, &outputs_}) {
        for (auto& memory : *pair) memory = std::make_unique_for_overwrite<std::byte[]>(8 * largest_count);
    }
}

template <class Item>
auto Problems::add_input(Problem& problem, Item item) const {
    using T = decltype(item(0));
    const std::span items(reinterpret_cast<T*>(inputs_.at(problem.inputs.size()).get()), problem.count);
#pragma omp parallel for if (items.size() > block)
    for (std::size_t i = 0; i < items.size(); ++i) items[i] = item(i);
    problem.inputs.push_back(std::as_bytes(items));
    return std::span<const T>(items);
}

template <class T>
std::span<const T> Problems::fetch(const Reader& read, std::size_t output, std::size_t count) const {
    const std::span items(reinterpret_cast<T*>(outputs_.at(output).get()), count);
    return items.first(read(output, std::as_writable_bytes(items)) == count ? count : 0);
}

void Problems::pose_scan(Problem& problem) const {
    const auto in = add_input(problem, [](std::size_t i) { return random_word(i); });
    problem.is_solved = [=, this](const Reader& read) {
        const auto sums = fetch<Word>(read, 0, in.size());
        return !sums.empty() &&
               all(in.size(), [=](std::size_t i) { return sums[i] == (i == 0 ? 0 : sums[i - 1]) + in[i]; });
    };
}

void Problems::pose_compress(Problem& problem) const {
    const auto in = add_input(problem, [](std::size_t i) { return random_word(i); });
    const auto is_kept = [in](std::size_t i) { return in[i] < kept_below; };
    problem.is_solved = [=, this, before = kept_before(in.size(), is_kept)](const Reader& read) {
        const auto kept = fetch<Word>(read, 0, before.back());
        return !kept.empty() && all_kept(in.size(), before, is_kept,
                                         [=](std::size_t i, std::size_t at) { return kept[at] == in[i]; });
    };
}

void Problems::pose_runs(Problem& problem) const {
    const auto keys = add_input(problem, [](std::size_t i) {
        return static_cast<Word>(i / 8 * 2 + (i % 8 > mix(i / 8) % 8 ? 1 : 0));
    });
    std::span<const float> values;
    if (problem.algorithm == Algorithm::reduce_by_key) {
        // Small whole numbers have the same sum in any order.
        values = add_input(problem, [](std::size_t i) { return static_cast<float>(mix(i) % 1024); });
        problem.output_bytes.push_back(values.size_bytes());
    }
    const auto is_head = [keys](std::size_t i) { return i == 0 || keys[i] != keys[i - 1]; };
    problem.is_solved = [=, this, before = kept_before(keys.size(), is_head)](const Reader& read) {
        const auto heads = fetch<Word>(read, 0, before.back());
        const auto sums = values.empty() ? values : fetch<float>(read, 1, before.back());
        return !heads.empty() && all_kept(keys.size(), before, is_head, [=](std::size_t i, std::size_t at) {
            float sum = 0;
            for (std::size_t k = i; k < values.size() && keys[k] == keys[i]; ++k) sum += values[k];
            return heads[at] == keys[i] && (values.empty() || sums[at] == sum);
        });
    };
}

void Problems::pose_permutation(Problem& problem) const {
    const std::size_t count = problem.count;
    add_input(problem, [](std::size_t i) { return random_word(i); });
    const auto indices = add_input(problem, [count](std::size_t i) { return shuffled(i, count); });
    problem.is_solved = [=, this, gathers = problem.algorithm == Algorithm::gather](const Reader& read) {
        const auto moved = fetch<Word>(read, 0, count);
        return !moved.empty() && all(count, [=](std::size_t i) {
            return gathers ? moved[i] == random_word(indices[i]) : moved[indices[i]] == random_word(i);
        });
    };
}

void Problems::pose_histogram(Problem& problem, Data data) const {
    const std::size_t count = problem.count;
    // Multiples of 2^-23, so that no contender's arithmetic rounds an item into the next bin.
    add_input(problem,
              [=](std::size_t i) { return static_cast<float>(word(data, i, count) >> 8) * 0x1p-23F - 1; });
    std::int64_t expected[bin_count] = {};
#pragma omp parallel for reduction(+ : expected)
    for (std::size_t i = 0; i < count; ++i) ++expected[std::uint64_t{word(data, i, count)} * bin_count >> 32];
    problem.output_bytes = {sizeof expected};
    problem.is_solved = [expected = std::to_array(expected), this](const Reader& read) {
        const auto counts = fetch<std::int64_t>(read, 0, bin_count);
        return std::equal(counts.begin(), counts.end(), expected.begin(), expected.end());
    };
}

template <class Key>
void Problems::pose_sort(Problem& problem, Key key) const {
    const auto checksum = [](auto keys) {
        return total(keys.size(), [keys](std::size_t i) { return mix(keys[i]); });
    };
    const auto in = add_input(problem, key);
    problem.output_bytes = {in.size_bytes()};
    problem.is_solved = [=, this, expected = checksum(in)](const Reader& read) {
        const auto keys = fetch<decltype(key(0))>(read, 0, in.size());
        return !keys.empty() && checksum(keys) == expected &&
               all(keys.size() - 1, [keys](std::size_t i) { return keys[i] <= keys[i + 1]; });
    };
}

void Problems::pose_pairs(Problem& problem) const {
    const std::size_t count = problem.count;
    add_input(problem, [](std::size_t i) { return random_word(i); });
    problem.output_bytes.push_back(
        add_input(problem, [](std::size_t i) { return static_cast<Word>(i); }).size_bytes());
    // Pairs of the input that rise strictly are all different, so they are all there, in their stable order.
    problem.is_solved = [=, this](const Reader& read) {
        const auto keys = fetch<Word>(read, 0, count);
        const auto from = fetch<Word>(read, 1, count);
        return !keys.empty() && all(count, [=](std::size_t i) {
            return from[i] < count && keys[i] == random_word(from[i]) &&
                   (i == 0 || std::pair(keys[i - 1], from[i - 1]) < std::pair(keys[i], from[i]));
        });
    };
}

Problem Problems::make(Algorithm algorithm, std::size_t count, Data data) const {
    Problem problem{algorithm, count, {}, {count * sizeof(Word)}};
    switch (algorithm) {
        case Algorithm::scan: pose_scan(problem); break;
        case Algorithm::compress: pose_compress(problem); break;
        case Algorithm::unique_consecutive:
        case Algorithm::reduce_by_key: pose_runs(problem); break;
        case Algorithm::gather:
        case Algorithm::scatter: pose_permutation(problem); break;
        case Algorithm::histogram: pose_histogram(problem, data); break;
        case Algorithm::sort:
        case Algorithm::merge_sort:
            pose_sort(problem, [=](std::size_t i) { return word(data, i, count); });
            break;
        case Algorithm::sort_wide: pose_sort(problem, [](std::size_t i) { return mix(i); }); break;
        case Algorithm::sort_pairs: pose_pairs(problem); break;
    }
    return problem;
}

}  // namespace bench
