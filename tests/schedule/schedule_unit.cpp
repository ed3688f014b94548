#include "support/graphs.hpp"

#include <gtest/gtest.h>

#include <set>
#include <sstream>

namespace clave::detail {
namespace {

using test::dense;
using test::map;
using test::schedule_of;
using test::sum_of;
using Titles = std::vector<std::string>;

/// The first line of each kernel's description.
Titles titles(const Schedule& schedule) {
    Titles all;
    std::istringstream lines(describe(schedule));
    for (std::string line; std::getline(lines, line);) {
        if (line.starts_with("kernel")) all.push_back(line.substr(line.find(": ") + 2));
    }
    return all;
}

/// Only the last of the steps holds the graph.
template <class... Steps>
Schedule schedule_after(AnyExpr value, const Steps&... steps) {
    ((value = steps(value)), ...);
    std::vector<AnyExpr> values;
    values.push_back(std::move(value));
    return schedule_of(std::move(values));
}

std::uint64_t largest_temporary(const Schedule& schedule) {
    std::uint64_t largest = 0;
    for (const ScheduledBuffer& buffer : schedule.buffers)
        largest = std::max(largest, buffer.storage || buffer.is_result ? 0 : buffer.shape.size());
    return largest;
}

const auto sine = [](const AnyExpr& x) { return map("sin", {x}); };
const auto doubled = [](const AnyExpr& x) { return map("multiply", {x, 2}); };
const auto row_sums = [](const AnyExpr& x) { return sum_of(x, 2); };
const auto two_rows = [](const AnyExpr& x) { return x.slice(0, 2); };

TEST(Schedule, SaysWhatEachKernelReadsAndWrites) {
    const AnyExpr x = dense({100, 500000});
    const auto less = [&](const AnyExpr& sums) { return map("subtract", {x, sums.reshape({100, 1})}); };
    EXPECT_EQ(describe(schedule_after(x, sine, row_sums, doubled, less)),
              "kernel 1: sum(sin), multiply\n"
              "  reads  input 1: float32 (100, 500000)\n"
              "  writes temporary 1: float32 (100,)\n"
              "kernel 2: subtract\n"
              "  reads  input 1: float32 (100, 500000)\n"
              "  reads  temporary 1: float32 (100,)\n"
              "  writes result 1: float32 (100, 500000)\n");
}

TEST(Schedule, ComputesOnlyTheRowsThatAreWanted) {
    for (const Schedule& schedule : {schedule_after(dense({100, 50}), sine, two_rows),
                                     schedule_after(dense({100, 50}), sine, row_sums, doubled, two_rows)}) {
        ASSERT_EQ(schedule.kernels.size(), 1U);
        EXPECT_EQ(schedule.kernels[0].bodies[0].shape, Shape(2, 50));
    }
}

TEST(Schedule, ReshapingAResultCostsNothing) {
    const auto flat = [](const AnyExpr& x) { return x.reshape(-1); };
    EXPECT_EQ(titles(schedule_after(dense({100, 50}).transpose(), sine, flat)), Titles{"sin"});
}

TEST(Schedule, ResultsOfOneShapeShareAKernel) {
    const AnyExpr shared = sine(sine(sine(sine(dense(1000)))));
    const Schedule schedule = schedule_of({doubled(shared), sine(dense(3)), sine(shared)});
    EXPECT_EQ(titles(schedule), (Titles{"sin, multiply", "sin"}));
    EXPECT_EQ(schedule.kernels[0].bodies[0].results.size(), 2U);
}

TEST(Schedule, AHeldReductionIsKeptAndStillFused) {
    const AnyExpr sums = row_sums(dense({100, 50}));
    const Schedule schedule = schedule_after(sums, doubled);
    EXPECT_EQ(titles(schedule), Titles{"sum, multiply"});
    ASSERT_EQ(schedule.kept.size(), 1U);
    EXPECT_EQ(schedule.kept[0].node, node_of(sums, "test").get());
}

TEST(Schedule, AProductTakesTheMapThatAloneReadsItInOrder) {
    const auto product = [](const AnyExpr& x) {
        Call call{"product", {{x.dtype(), x.shape()}}, {}};
        call.run_with_epilogue = [](auto, const Body&) {};
        return call_results(call, {&x, 1})[0];
    };
    const auto flat = [](const AnyExpr& x) { return x.reshape(-1); };
    const auto symmetric = [](const AnyExpr& x) { return map("add", {x, x.transpose()}); };
    const Schedule fused = schedule_after(dense({50, 50}), product, flat, sine);
    EXPECT_EQ(titles(fused), Titles{"product, sin"});
    EXPECT_EQ(largest_temporary(fused), 0U);
    EXPECT_EQ(titles(schedule_after(dense({50, 50}), product, symmetric)), (Titles{"product", "add"}));
    const AnyExpr held = product(dense({50, 50}));
    EXPECT_EQ(titles(schedule_after(held, sine)), (Titles{"product", "sin"}));
}

TEST(Schedule, HoistsWhatBroadcastingWouldRepeat) {
    const auto times_matrix = [](const AnyExpr& row) { return map("multiply", {dense({1000, 1000}), row}); };
    EXPECT_EQ(titles(schedule_after(dense(1000), sine, times_matrix)), (Titles{"sin", "multiply"}));
    EXPECT_EQ(titles(schedule_after(dense(1000), doubled, times_matrix)), Titles{"multiply"});
}

TEST(Schedule, StoresNothingLargerThanItsInputs) {
    const AnyExpr x = dense(5000);
    const AnyExpr pull = sine(sine(sine(sine(map("subtract", {x, x.reshape({-1, 1})})))));
    EXPECT_EQ(largest_temporary(schedule_of({row_sums(pull), row_sums(doubled(pull))})), 0U);
}

TEST(Schedule, AChainOfStencilsDoesNotGrow) {
    AnyExpr u = dense(1000);
    for (std::uint64_t n = 1000; n > 900; n -= 2)
        u = doubled(map("add", {map("add", {u.slice(0, n - 2), u.slice(1, n - 1)}), u.slice(2, n)}));
    const Schedule schedule = schedule_after(std::move(u));
    std::size_t steps = 0;
    for (const ScheduledKernel& kernel : schedule.kernels) steps += kernel.bodies[0].steps.size();
    EXPECT_LE(steps, 50U * 15);
    EXPECT_LE(schedule.kernels.size(), 50U / 3);
}

TEST(Schedule, ALongLoopSettlesOnAFewKernels) {
    const AnyExpr c = dense(1000);
    AnyExpr x = c;
    AnyExpr y = c;
    for (int i = 0; i < 5000; ++i) {
        const AnyExpr both = map("multiply", {x, y});
        x = map("add", {map("subtract", {map("multiply", {x, x}), map("multiply", {y, y})}), c});
        y = map("add", {doubled(both), c});
    }
    y = {};
    const Schedule schedule = schedule_after(std::move(x));
    std::set<std::size_t> sizes;
    std::size_t steps = 0;
    for (const ScheduledKernel& kernel : schedule.kernels) {
        sizes.insert(kernel.bodies[0].steps.size());
        steps += kernel.bodies[0].steps.size();
    }
    EXPECT_LE(sizes.size(), 4U);
    EXPECT_LE(steps, 5000U * 9);  // the loop has eight values, so none is computed twice
}

std::size_t different_kernels(const Schedule& schedule) {
    std::set<std::size_t> sizes;
    for (const ScheduledKernel& kernel : schedule.kernels) sizes.insert(kernel.bodies[0].steps.size());
    return sizes.size();
}

const auto centred = [](const AnyExpr& x) { return map("subtract", {x, row_sums(x).reshape({-1, 1})}); };

TEST(Schedule, ALoopWithReductionsSettlesToo) {
    for (const std::uint64_t length : {1000, 1000000}) {
        AnyExpr x = dense({2, length});
        AnyExpr time = dense({1, 1});
        for (int i = 0; i < 500; ++i) {
            time = map("add", {time, 1});
            x = centred(map("multiply", {x, time}));
        }
        time = {};
        const Schedule schedule = schedule_after(std::move(x));
        EXPECT_LE(different_kernels(schedule), 10U) << length;
        EXPECT_LE(schedule.kernels.size(), length == 1000 ? 150U : 1000U);
    }
}

TEST(Schedule, RowsStayOnChipIfTheyFit) {
    const auto kernels = [](const AnyExpr& x) {
        return schedule_after(x, centred, sine, centred).kernels.size();
    };
    EXPECT_EQ(kernels(dense({1000, 3})), 1U);
    EXPECT_EQ(kernels(dense({1, 4000})), 1U);
    EXPECT_EQ(kernels(dense({10, 1000000})), 3U);
}

TEST(Schedule, ReductionsOfOneDomainShareAPass) {
    const AnyExpr x = dense({1000000, 10});
    const Schedule schedule = schedule_of({sum_of(x, 1), doubled(sum_of(sine(x), 1)), row_sums(x)});
    ASSERT_EQ(titles(schedule), (Titles{"sum", "sum(sin), multiply"}));
    EXPECT_EQ(schedule.kernels[1].bodies[0].results.size(), 2U);
}

TEST(Schedule, DistancesAreNotStoredOnTheWayToTheirSum) {
    const auto distances = [](const AnyExpr& x) {
        return sum_of(map("subtract", {x.reshape({-1, 1, 7}), x}), 4);
    };
    for (const unsigned axes : {1, 2, 3}) {
        const Schedule schedule = schedule_after(dense({5000, 7}), distances, sine,
                                                 [&](const AnyExpr& all) { return sum_of(all, axes); });
        EXPECT_EQ(schedule.kernels.size(), 1U);
    }
}

TEST(Schedule, RowsAndColumnsOfAMatrixDoNotStoreIt) {
    AnyExpr d = dense({4000, 4000});
    for (int k = 0; k < 16; ++k)
        d = map("minimum", {d, map("add", {d.slice(k, k + 1, 1, Axis{1}), d.slice(k, k + 1)})});
    const Schedule schedule = schedule_after(std::move(d));
    EXPECT_EQ(std::ranges::count_if(
                  schedule.kernels,
                  [](const ScheduledKernel& kernel) { return kernel.bodies[0].shape.size() > 4000; }),
              2);
}

/// The most temporaries that are live at once.
int most_live(const Schedule& schedule) {
    int live = 0;
    int most = 0;
    for (const ScheduledKernel& kernel : schedule.kernels) {
        live += static_cast<int>(kernel.outputs.empty() ? kernel.bodies.back().results.size()
                                                        : kernel.outputs.size());
        most = std::max(most, live);
        live -= static_cast<int>(kernel.last_uses.size());
    }
    return most;
}

TEST(Schedule, FewTemporariesAreLiveAtOnce) {
    const AnyExpr x = dense(1 << 24);
    const Call scan{"scan", {{x.dtype(), x.shape()}}, {}};
    std::vector<AnyExpr> terms;
    AnyExpr of_calls = x;
    for (int i = 0; i < 1000; ++i) {
        terms.push_back(sine(map("add", {x, i})));
        of_calls = map("add", {of_calls, call_results(scan, {&x, 1})[0]});
    }
    AnyExpr of_terms = x;
    for (; !terms.empty(); terms.pop_back()) of_terms = map("add", {terms.back(), of_terms});
    EXPECT_LE(most_live(schedule_after(std::move(of_calls))), 8);
    EXPECT_LE(most_live(schedule_after(std::move(of_terms))), 4);
}

TEST(Schedule, OnlyARaceGoesThroughATemporary) {
    const auto storage = std::make_shared<GraphStorage>();
    const auto kernels = [&](const Layout& from, const Layout& to) {
        const Root root{node_of(sine(test::input(from, ScalarType::float32, storage)), "test"), storage, to};
        return make_schedule({&root, 1}).kernels.size();
    };
    EXPECT_EQ(kernels(dense_layout({4, 4}), dense_layout({4, 4})), 1U);
    EXPECT_EQ(kernels(dense_layout({4, 4}), dense_layout({4, 4}, 16)), 1U);
    EXPECT_EQ(kernels(dense_layout({4, 4}), dense_layout({4, 4}, 1)), 2U);
    EXPECT_EQ(kernels(transposed(dense_layout({4, 4})), dense_layout({4, 4})), 2U);
    EXPECT_EQ(kernels(dense_layout(4), dense_layout({4, 4})), 2U);
}

}  // namespace
}  // namespace clave::detail
