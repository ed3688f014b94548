#include "tuning/tuning.hpp"

#include "codegen/tuning.hpp"
#include "ops/geometry/tuning.hpp"
#include "ops/linalg/tuning.hpp"
#include "support/support.hpp"

#include <algorithm>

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
    EXPECT_FALSE(Tuning(cpu, "").gpu_shape);
    EXPECT_TRUE(Tuning(cpu, "gpu_shape=1").gpu_shape);

    DeviceInfo gpu = device(DeviceKind::gpu, 96);
    const Tuning tuning(gpu, "");
    EXPECT_TRUE(tuning.gpu_shape);
    EXPECT_EQ(tuning[elementwise_tuning::per_group], 64U);
    EXPECT_EQ(tuning[matvec_tuning::group_size], 64U);
    EXPECT_EQ(tuning[vertices_tuning::per_group], 64U);
}

TEST(Tuning, OverridesComeBeforeShortLoopsAndThoseBeforeTunedValues) {
    DeviceInfo info = device(DeviceKind::cpu, 4096);
    const auto per_group = [&](const std::string& overrides) {
        return Tuning(info, "gpu_shape=0" + overrides,
                      {{"vertices.per_group", 4096}})[vertices_tuning::per_group];
    };
    EXPECT_EQ(per_group(""), 4096U);
    info.name = "llvmpipe";
    info.driver_version = "22.3";
    EXPECT_EQ(per_group(""), 512U);
    EXPECT_EQ(per_group(",vertices.per_group=100"), 64U);
}

// A search tells a candidate from the default by its number, which bounds must therefore leave alone.
TEST(Tuning, CandidatesIncludeTheDefaultAndAreWithinBounds) {
    for (const bool gpu_shape : {false, true}) {
        DeviceInfo info = device(gpu_shape ? DeviceKind::gpu : DeviceKind::cpu, 1024);
        for (const Family* family : families()) {
            for (const Tunable* parameter : family->parameters) {
                const std::string name(parameter->name());
                const Choices& choices = parameter->choices(gpu_shape);
                EXPECT_EQ(std::ranges::count(choices.candidates, choices.usual), !choices.candidates.empty())
                    << name;
                for (const std::uint64_t value : choices.candidates)
                    EXPECT_EQ(Tuning(info, "", {{name, value}})[*parameter], value) << name;
            }
        }
    }
}

TEST(Tuning, RefusesAnOverrideThatWouldDoNothing) {
    DeviceInfo cpu = device(DeviceKind::cpu, 4096);
    EXPECT_TRUE(test::refuses([&] { return Tuning(cpu, "gpu_shap=1"); }, {"gpu_shap"}));
    EXPECT_TRUE(test::refuses([&] { return Tuning(cpu, "gpu_shape=yes"); }, {"name=number"}));
}

}  // namespace
}  // namespace clave::detail
