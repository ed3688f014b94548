// Whether time grows in step with size, that of the data, once it is past the caches, and that of a graph.

#include "contenders.hpp"
#include "jobs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <random>
#include <stdexcept>

namespace bench {
namespace {

using Word = std::uint32_t;
using Words = std::span<const Word>;

constexpr std::size_t smaller_count = 1 << 25;

struct Operation {
    const char* name;
    void (*call)(const Array<Word>& in, Array<Word>& out);
    bool (*is_right)(Words in, Words out);
};

bool is_odd(Word word) { return word % 2 != 0; }

constexpr Operation operations[] = {
    {"a * 3 + 1", [](const Array<Word>& in, Array<Word>& out) { out = in * 3 + 1; },
     [](Words in, Words out) {
         return std::ranges::equal(in, out, [](Word a, Word b) { return a * 3 + 1 == b; });
     }},
    {"max", [](const Array<Word>& in, Array<Word>& out) { clave::max(in, clave::out(out.slice(0, 1))); },
     [](Words in, Words out) { return out[0] == std::ranges::max(in); }},
    {"scan", [](const Array<Word>& in, Array<Word>& out) { clave::inclusive_scan(in, clave::out(out)); },
     [](Words in, Words out) {
         Word total = 0;
         std::size_t i = 0;
         return std::ranges::all_of(in, [&](Word a) { return out[i++] == (total += a); });
     }},
    {"compress",
     [](const Array<Word>& in, Array<Word>& out) { clave::compress(in & 1, in, clave::out(out)); },
     [](Words in, Words out) {
         std::size_t kept = 0;
         return std::ranges::all_of(in, [&](Word a) { return !is_odd(a) || out[kept++] == a; });
     }},
    {"copy and sort",
     [](const Array<Word>& in, Array<Word>& out) {
         out.assign(in);
         clave::sort(out);
     },
     [](Words in, Words out) {
         return std::ranges::is_sorted(out) &&
                std::reduce(in.begin(), in.end()) == std::reduce(out.begin(), out.end());
     }}};

Contender checked(std::string name, const clave::Device& device, const Operation& operation, Words items) {
    const auto in = std::make_shared<Array<Word>>(clave::upload(device, items));
    const auto out = std::make_shared<Array<Word>>(clave::zeros<Word>(device, items.size()));
    const auto call = [=] { operation.call(*in, *out); };
    call();
    if (!operation.is_right(items, out->to_vector()))
        throw std::runtime_error(fmt::format("{} of {} items is wrong", operation.name, items.size()));
    return {std::move(name), timed(call, [device] { device.finish(); })};
}

/// Each step adds five nodes or so to a graph over 64 items.
struct Program {
    const char* name;
    clave::Expr<Word> (*step)(const clave::Expr<Word>& x);
    void (*on_host)(std::vector<Word>& x);
};

constexpr Program programs[] = {
    {"a chain", [](const clave::Expr<Word>& x) -> clave::Expr<Word> { return (x * 3 + 1) ^ x; },
     [](std::vector<Word>& x) {
         for (Word& item : x) item = (item * 3 + 1) ^ item;
     }},
    {"views and reductions",
     [](const clave::Expr<Word>& x) -> clave::Expr<Word> {
         return x.slice(63, -1, -1) * 3 + max(x, clave::Axis{0});
     },
     [](std::vector<Word>& x) {
         std::ranges::reverse(x);
         for (const Word largest = std::ranges::max(x); Word & item : x) item = item * 3 + largest;
     }}};

/// Builds the graph, runs it and frees it.
Contender checked(std::string name, const clave::Device& device, const Program& program, int nodes) {
    const auto out = std::make_shared<Array<Word>>();
    const auto calls = std::make_shared<Word>();
    const auto call = [=] {
        // A new offset each time, or the smaller graph's schedule would come from the cache.
        const Word first = ++*calls;
        clave::Expr<Word> x = clave::iota<Word>(device, first + 64).slice(first, first + 64) - first;
        for (int i = 0; i < nodes; i += 5) x = program.step(x);
        *out = x;
    };
    std::vector<Word> expected(64);
    std::iota(expected.begin(), expected.end(), 0);
    for (int i = 0; i < nodes; i += 5) program.on_host(expected);
    call();
    if (out->to_vector() != expected) throw std::runtime_error(fmt::format("{} is wrong", program.name));
    return {std::move(name), timed(call, [device] { device.finish(); })};
}

}  // namespace

void Jobs::graphs(Suite& suite) const {
    for (const Program& program : programs) {
        Job job{fmt::format("{} of 10^5 nodes", program.name), 0, 1, {"a tenth", 15}, {}};
        enter(job, checked("Clave", device_, program, 100000));
        enter(job, checked("a tenth", device_, program, 10000));
        suite.run(job);
    }
}

void Jobs::growth(Suite& suite) const {
    std::vector<Word> items(10 * smaller_count);
    std::ranges::generate(items, std::mt19937(static_cast<Word>(count_)));
    for (const Operation& operation : operations) {
        Job job{
            fmt::format("{} of 10 x 2^25 items", operation.name), 0, on_cpu_ ? 1 : 10, {"a tenth", 11}, {}};
        job.repetitions = 5;
        enter(job, checked("Clave", device_, operation, items));
        enter(job, checked("a tenth", device_, operation, Words(items).first(smaller_count)));
        suite.run(job);
    }
}

}  // namespace bench
