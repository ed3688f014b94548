// Boost.Compute's side of the algorithm jobs.

#include "peers/opencl.hpp"

#include <boost/compute/algorithm/copy_if.hpp>
#include <boost/compute/algorithm/gather.hpp>
#include <boost/compute/algorithm/inclusive_scan.hpp>
#include <boost/compute/algorithm/reduce_by_key.hpp>
#include <boost/compute/algorithm/scatter.hpp>
#include <boost/compute/algorithm/sort.hpp>
#include <boost/compute/algorithm/sort_by_key.hpp>
#include <boost/compute/algorithm/stable_sort.hpp>
#include <boost/compute/algorithm/unique_copy.hpp>
#include <boost/compute/function.hpp>
#include <boost/compute/iterator/buffer_iterator.hpp>

namespace bench::boost_compute {
namespace {

namespace compute = boost::compute;
using Word = std::uint32_t;

template <class T = Word>
compute::buffer_iterator<T> start(const compute::buffer& buffer) {
    return compute::make_buffer_iterator<T>(buffer);
}

struct Solver {
    /// Gives the outputs' length.
    std::size_t run() {
        const auto n = static_cast<std::ptrdiff_t>(count);
        const auto first = start(in[0]);
        const auto result = start(results[0]);
        switch (algorithm) {
            case Algorithm::scan: compute::inclusive_scan(first, first + n, result, queue); break;
            case Algorithm::compress:
                return compute::copy_if(first, first + n, result, is_kept, queue).get_index();
            case Algorithm::unique_consecutive:
                return compute::unique_copy(first, first + n, result, queue).get_index();
            case Algorithm::reduce_by_key:
                return compute::reduce_by_key(first, first + n, start<float>(in[1]), result,
                                              start<float>(results[1]), queue)
                    .first.get_index();
            case Algorithm::gather:
                compute::gather(start(in[1]), start(in[1]) + n, first, result, queue);
                break;
            case Algorithm::scatter: compute::scatter(first, first + n, start(in[1]), result, queue); break;
            case Algorithm::sort: compute::sort(result, result + n, queue); break;
            case Algorithm::sort_wide:
                compute::sort(start<std::uint64_t>(results[0]), start<std::uint64_t>(results[0]) + n, queue);
                break;
            case Algorithm::sort_pairs:
                compute::sort_by_key(result, result + n, start(results[1]), queue);
                break;
            case Algorithm::merge_sort: compute::stable_sort(result, result + n, before, queue); break;
            case Algorithm::histogram: throw std::logic_error("Boost.Compute has no histogram");
        }
        return count;
    }

    Algorithm algorithm;
    std::size_t count;
    compute::command_queue queue;
    std::vector<compute::buffer> in{};
    std::vector<compute::buffer> results{};
    compute::function<bool(Word)> is_kept = compute::make_function_from_source<bool(Word)>(
        "is_kept", "bool is_kept(uint x) { return x < " + std::to_string(kept_below) + "u; }");
    compute::function<bool(Word, Word)> before =
        compute::make_function_from_source<bool(Word, Word)>("before", before_source);
    std::size_t length = 0;
};

}  // namespace

std::optional<Contender> solve(const OpenClPtr& cl, const Problem& problem) {
    if (problem.algorithm == Algorithm::histogram) return std::nullopt;
    const auto solver = std::make_shared<Solver>(
        Solver{problem.algorithm, problem.count, compute::command_queue(cl->queue())});
    for (const auto input : problem.inputs) {
        const compute::buffer& buffer = solver->in.emplace_back(solver->queue.get_context(), input.size());
        solver->queue.enqueue_write_buffer(buffer, 0, input.size(), input.data());
    }
    for (const std::size_t bytes : problem.output_bytes)
        solver->results.emplace_back(cl->output(bytes / sizeof(float))());

    const auto restore = [solver] {
        for (std::size_t i = 0; i < solver->in.size(); ++i)
            solver->queue.enqueue_copy_buffer(solver->in[i], solver->results[i], 0, 0, solver->in[i].size());
    };
    const auto read = [solver](std::size_t which, std::span<std::byte> host) {
        solver->queue.enqueue_read_buffer(solver->results[which], 0, host.size(), host.data());
        return solver->length;
    };
    const auto call = [solver] { solver->length = solver->run(); };
    return Contender{"Boost.Compute", problem.timer(restore, call, [cl] { cl->queue.finish(); }), {}, read};
}

}  // namespace bench::boost_compute
