#include "codegen/hoist.hpp"
#include "codegen/map_source.hpp"
#include "core/layout.hpp"
#include "runtime/context.hpp"
#include "support/support.hpp"

namespace clave::detail {
namespace {

using enum ScalarType;

Tuning gpu_tuning() {
    DeviceInfo info;
    info.max_work_item_sizes = {info.max_work_group_size = 256};
    info.local_memory = 48 << 10;
    return Tuning(info, "gpu_shape=1,elementwise.tile_bytes=16384,local_bytes=32768");
}

NodePtr input(const Layout& layout, DType dtype = float32) {
    return input_node({}, dtype, layout, nullptr, nullptr);
}

NodePtr call(std::string_view name, std::vector<NodePtr> operands) {
    return call_node(find_function(name), operands, float32);
}

Plan plan_of(const NodePtr& root) {
    return make_plan(*root, dense_layout(root->shape()), nullptr, gpu_tuning());
}

TEST(Plan, MergesDenseAxesAndVectorizes) {
    const NodePtr root = call("sin", {input(dense_layout({3, 1, 5, 7}))});
    const Plan plan = plan_of(root);
    EXPECT_EQ(plan.rank, 1);
    EXPECT_EQ(plan.extents[0], 105U);
    EXPECT_EQ(plan.lanes, 4);
}

TEST(Plan, KeepsGpuVectorsAligned) {
    const auto loads_vectors = [](const Layout& layout) {
        const NodePtr root = call("negative", {input(layout)});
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
        return plan_of(call("add", {input(dense_layout({999, 333})), input(other)})).form;
    };
    EXPECT_EQ(form({{999, 333}, {1, 999}}), Form::tiles);
    EXPECT_EQ(form(dense_layout(333)), Form::flat);
    EXPECT_EQ(form(dense_layout({999, 333})), Form::rows);
}

TEST(Plan, HoistsWhatBroadcastingWouldRepeat) {
    const NodePtr sines = call("sin", {input(dense_layout(1000))});
    const NodePtr root = call("sin", {call("multiply", {input(dense_layout({1000, 1000})), sines})});
    std::vector<NodePtr> parts;
    const NodePtr rest = hoist_repeated(root, 1000000, [&](const NodePtr& part) {
        return input(dense_layout(parts.emplace_back(part)->shape()));
    });
    EXPECT_EQ(parts, std::vector{sines});
    EXPECT_EQ(rest->operands[0]->operands[1]->kind, NodeKind::input);
}

TEST(Plan, ReadsAnArrayOnceHoweverOftenItIsNamed) {
    const NodePtr root = call("multiply", {input(dense_layout(9)), input(dense_layout(9))});
    EXPECT_EQ(plan_of(root).streams.size(), 2U);
}

TEST(Plan, SourceHoldsNoLengthsOrValues) {
    const NodePtr first = call("add", {input(dense_layout(1000)), number_node(0.5)});
    const NodePtr second = call("add", {input(dense_layout({7, 11}, 8)), number_node(12345)});
    const NodePtr third = call("add", {input(dense_layout(1000), int32), number_node(0.5)});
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
