#include "tuning/tuning.hpp"

#include "support/support.hpp"

namespace clave::detail {
namespace {

DeviceInfo device(DeviceKind kind, std::uint64_t largest_group) {
    DeviceInfo info;
    info.kind = kind;
    info.max_work_group_size = largest_group;
    info.max_work_item_sizes = {largest_group, 1, 1};
    return info;
}

TEST(Tuning, FollowsTheKindOfDeviceAndItsLimits) {
    DeviceInfo cpu = device(DeviceKind::cpu, 4096);
    EXPECT_FALSE(choose_tuning(cpu, "").gpu_shape);
    EXPECT_TRUE(choose_tuning(cpu, "gpu_shape=1").gpu_shape);

    DeviceInfo gpu = device(DeviceKind::gpu, 96);
    const Tuning tuning = choose_tuning(gpu, "");
    EXPECT_TRUE(tuning.gpu_shape);
    EXPECT_EQ(tuning.elementwise.per_group, 64U);
    EXPECT_EQ(tuning.matvec.group_size, 64U);
    EXPECT_EQ(tuning.vertices.per_group, 64U);
}

TEST(Tuning, RefusesAnOverrideThatWouldDoNothing) {
    DeviceInfo cpu = device(DeviceKind::cpu, 4096);
    EXPECT_TRUE(test::refuses([&] { choose_tuning(cpu, "gpu_shap=1"); }, {"gpu_shap"}));
    EXPECT_TRUE(test::refuses([&] { choose_tuning(cpu, "gpu_shape=yes"); }, {"name=number"}));
}

}  // namespace
}  // namespace clave::detail
