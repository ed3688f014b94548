#include "schedule/cache.hpp"

#include "support/graphs.hpp"

#include <gtest/gtest.h>

namespace clave::detail {
namespace {

/// A graph of two kernels, and all in which it can differ from another.
struct Centring {
    std::uint64_t length = 100;
    bool shares_storage = false;
    bool holds_total = false;
    bool has_run = false;
    bool fuses = true;
    float first = 2;
    float second = 3;

    Schedule schedule(ScheduleCache& cache) const {
        const auto storage = std::make_shared<GraphStorage>();
        const AnyExpr x = test::input(dense_layout({7, length}), ScalarType::float32, storage);
        const AnyExpr y = shares_storage
                              ? test::input(dense_layout({7, length}), ScalarType::float32, storage)
                              : test::dense({7, length});
        AnyExpr total = test::sum_of(test::map("multiply", {x, first}), 1);
        node_of(total, "test")->has_run = has_run;
        const Root roots[] = {
            {node_of(test::map("multiply", {test::map("subtract", {y, total}), second}), "test")}};
        if (!holds_total) total = {};
        return cache.schedule(roots, {fuses});
    }
};

TEST(ScheduleCache, EachDifferenceInStructureMisses) {
    ScheduleCache cache;
    std::uint64_t made = 0;
    for (const Centring& graph : {Centring(), Centring{.length = 101}, Centring{.shares_storage = true},
                                  Centring{.holds_total = true}, Centring{.has_run = true},
                                  Centring{.second = 2}, Centring{.fuses = false}}) {
        graph.schedule(cache);
        graph.schedule(cache);
        EXPECT_EQ(cache.misses(), ++made);
    }
}

TEST(ScheduleCache, OtherNumbersHitAndAreUsed) {
    ScheduleCache cache;
    Centring().schedule(cache);
    const Schedule schedule = Centring{.first = 5, .second = 7}.schedule(cache);
    std::vector<double> numbers;
    for (const ScheduledKernel& kernel : schedule.kernels) {
        for (const Body& body : kernel.bodies) {
            for (const Step& step : body.steps) {
                if (step.kind == NodeKind::constant) numbers.push_back(step.node->value.to_double());
            }
        }
    }
    EXPECT_EQ(cache.misses(), 1U);
    EXPECT_EQ(numbers, (std::vector<double>{5, 7}));
}

TEST(ScheduleCache, HoldsNothingOfAGraph) {
    ScheduleCache cache;
    std::weak_ptr<const Node> node;
    std::weak_ptr<GraphStorage> storage;
    {
        const Schedule schedule = Centring().schedule(cache);
        node = schedule.nodes.back();
        for (const ScheduledBuffer& buffer : schedule.buffers) {
            if (buffer.storage) storage = buffer.storage;
        }
        ASSERT_FALSE(storage.expired());
    }
    EXPECT_EQ(cache.size(), 1U);
    EXPECT_TRUE(node.expired() && storage.expired());
}

TEST(ScheduleCache, KeepsWhatWasUsedLastWithinItsBounds) {
    ScheduleCache few(3);
    ScheduleCache small(1000, 64 << 10);
    for (std::uint64_t length = 2; length < 100; ++length) {
        Centring().schedule(few);
        Centring{.length = length}.schedule(few);
        Centring{.length = length}.schedule(small);
    }
    EXPECT_EQ(few.size(), 3U);
    EXPECT_EQ(few.misses(), 99U);
    EXPECT_LE(small.bytes(), 64U << 10);
    EXPECT_GT(small.bytes(), 48U << 10);
}

TEST(ScheduleCache, ALoneKernelSkipsIt) {
    ScheduleCache cache;
    const Root roots[] = {{node_of(test::map("add", {test::dense(9), test::dense(9)}), "test")}};
    EXPECT_EQ(cache.schedule(roots, {}).kernels.size(), 1U);
    EXPECT_EQ(cache.size() + cache.misses(), 0U);
}

}  // namespace
}  // namespace clave::detail
