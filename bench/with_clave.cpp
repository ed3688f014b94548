// Clave's side of the algorithm jobs.

#include "problems.hpp"

#include <clave/clave.hpp>

namespace bench {
namespace {

using Word = std::uint32_t;

/// A problem on the device. Every array is held as words, and viewed as what the algorithm takes.
struct Solver {
    /// Gives the outputs' length.
    std::size_t run() {
        using clave::out;
        switch (algorithm) {
            case Algorithm::scan: clave::inclusive_scan(in[0], out(results[0])); break;
            case Algorithm::compress: return clave::compress(in[0] < kept_below, in[0], out(results[0]));
            case Algorithm::unique_consecutive: return clave::unique_consecutive(in[0], out(results[0]));
            case Algorithm::reduce_by_key:
                return clave::reduce_by_key(in[0], in[1].as<float>(), out(results[0]),
                                            out(results[1].as<float>()));
            case Algorithm::gather: clave::gather(in[0], in[1], out(results[0])); break;
            case Algorithm::scatter: clave::scatter(results[0], in[1], in[0]); break;
            case Algorithm::histogram:
                clave::histogram(in[0].as<float>(), bin_count, -1, 1, out(results[0].as<std::int64_t>()));
                return bin_count;
            case Algorithm::sort: clave::sort(results[0]); break;
            case Algorithm::sort_wide: clave::sort(results[0].as<std::uint64_t>()); break;
            case Algorithm::sort_pairs: clave::sort_by_key(results[0], results[1]); break;
            case Algorithm::merge_sort: clave::sort(results[0], before); break;
        }
        return count;
    }

    Algorithm algorithm;
    std::size_t count;
    std::vector<clave::Array<Word>> in{};
    std::vector<clave::Array<Word>> results{};
    clave::Function<bool(Word, Word)> before{before_source, "before"};
    std::size_t length = 0;
};

}  // namespace

Contender solve_with_clave(const clave::Device& device, const Problem& problem) {
    const auto solver = std::make_shared<Solver>(Solver{problem.algorithm, problem.count});
    for (const auto input : problem.inputs) {
        const std::span words(reinterpret_cast<const Word*>(input.data()), input.size() / sizeof(Word));
        solver->in.push_back(clave::upload(device, words));
    }
    for (const std::size_t bytes : problem.output_bytes)
        solver->results.emplace_back(clave::full<Word>(device, bytes / sizeof(Word), UINT32_MAX));

    const auto restore = [solver] {
        for (std::size_t i = 0; i < solver->in.size(); ++i) solver->results[i].assign(solver->in[i]);
    };
    const auto read = [solver](std::size_t which, std::span<std::byte> host) {
        clave::AnyView(solver->results[which].slice(0, host.size() / sizeof(Word))).copy_to(host);
        return solver->length;
    };
    const auto call = [solver] { solver->length = solver->run(); };
    return {"Clave", problem.timer(restore, call, [device] { device.finish(); }), {}, read};
}

}  // namespace bench
