#include "codegen/map_source.hpp"
#include "core/layout.hpp"
#include "runtime/context.hpp"
#include "support/graphs.hpp"
#include "support/support.hpp"

namespace clave::detail {
namespace {

using enum ScalarType;
using test::input;
using test::map;

Tuning gpu_tuning() {
    DeviceInfo info;
    info.max_work_item_sizes = {info.max_work_group_size = 256};
    info.local_memory = 48 << 10;
    return Tuning(info, "gpu_shape=1,elementwise.tile_bytes=16384,local_bytes=32768");
}

/// It refers to the root's nodes.
Plan plan_of(const AnyExpr& root) {
    return make_plan(test::schedule_of({root}).kernels[0].bodies[0], gpu_tuning());
}

TEST(Plan, MergesDenseAxesAndVectorizes) {
    const AnyExpr root = map("sin", {input(dense_layout({3, 1, 5, 7}))});
    const Plan plan = plan_of(root);
    EXPECT_EQ(plan.rank, 1);
    EXPECT_EQ(plan.extents[0], 105U);
    EXPECT_EQ(plan.lanes, 4);
}

TEST(Plan, KeepsGpuVectorsAligned) {
    const auto loads_vectors = [](const Layout& layout) {
        const AnyExpr root = map("negative", {input(layout)});
        const Plan plan = plan_of(root);
        return plan.lanes == 4 && plan.streams[1].walk == Walk::unit;
    };
    EXPECT_TRUE(loads_vectors(dense_layout(64, 4)));
    EXPECT_FALSE(loads_vectors(dense_layout(64, 2)));
    EXPECT_TRUE(loads_vectors({{5, 8}, {12, 1}}));
    EXPECT_FALSE(loads_vectors({{5, 8}, {10, 1}}));
    EXPECT_FALSE(loads_vectors({{5, 6}, {12, 1}}));
}

TEST(Plan, TilesTransposesAndFlattensOddRows) {
    const auto form = [](const Layout& other) {
        return plan_of(map("add", {input(dense_layout({999, 333})), input(other)})).form;
    };
    EXPECT_EQ(form({{999, 333}, {1, 999}}), Form::tiles);
    EXPECT_EQ(form(dense_layout(333)), Form::flat);
    EXPECT_EQ(form(dense_layout({999, 333})), Form::rows);
}

TEST(Plan, ReadsAnArrayOnceHoweverOftenItIsNamed) {
    const auto storage = std::make_shared<GraphStorage>();
    const AnyExpr root =
        map("multiply", {input(dense_layout(9), float32, storage), input(dense_layout(9), float32, storage)});
    EXPECT_EQ(plan_of(root).streams.size(), 2U);
}

TEST(Plan, SourceHoldsNoLengthsOrValues) {
    const AnyExpr first = map("add", {input(dense_layout(1000)), 0.5});
    const AnyExpr second = map("add", {input(dense_layout({7, 11}, 8)), 12345});
    const AnyExpr third = map("add", {input(dense_layout(1000), int32), 0.5});
    EXPECT_EQ(generate_source(plan_of(first)), generate_source(plan_of(second)));
    EXPECT_EQ(plan_of(first).key(), plan_of(second).key());
    EXPECT_NE(plan_of(first).key(), plan_of(third).key());
}

TEST(Plan, AThousandScalarsBuildOneProgram) {
    const Device& device = test::dev();
    Array<float> x = upload<float>(device, {0, 1});
    const Array<float> y = upload<float>(device, {0.3F, 7});
    std::vector<float> expected{0, 1};
    const std::size_t before = context_of(device, "test").builtin_count();
    for (int i = 0; i < 1000; ++i) {
        const float k = 0.001F * static_cast<float>(i);
        x = x + k * y;
        expected = {expected[0] + k * 0.3F, expected[1] + k * 7};
    }
    EXPECT_EQ(x.to_vector(), expected);
    EXPECT_EQ(context_of(device, "test").builtin_count(), before + 1);
}

}  // namespace
}  // namespace clave::detail
