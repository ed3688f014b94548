#include "runtime/selection.hpp"

#include "support/support.hpp"

namespace clave::detail {
namespace {

DeviceInfo device(const char* id, const char* name, DeviceKind kind, bool unified) {
    DeviceInfo info;
    info.id = id;
    info.name = name;
    info.kind = kind;
    info.unified_memory = unified;
    return info;
}

const std::vector<DeviceInfo> machine{device("0:0", "FPGA Emulation", DeviceKind::accelerator, true),
                                      device("1:0", "Xeon 4090", DeviceKind::cpu, true),
                                      device("1:1", "Iris (not a cpu)", DeviceKind::gpu, true),
                                      device("11:0", "GeForce 4090", DeviceKind::gpu, false)};

TEST(Selection, PrefersDiscreteThenIntegratedThenCpu) {
    EXPECT_EQ(select_device(machine, "", ""), 3U);
    EXPECT_EQ(select_device(std::span(machine).first(3), "", ""), 2U);
    EXPECT_EQ(select_device(std::span(machine).first(2), "", ""), 1U);
}

TEST(Selection, PrefersAnyOtherCpuDriverToLlvmpipe) {
    const std::vector cpus{device("0:0", "llvmpipe (LLVM 15.0.6, 256 bits)", DeviceKind::cpu, true),
                           machine[1]};
    EXPECT_EQ(select_device(cpus, "", ""), 1U);
    EXPECT_EQ(select_device(cpus, "llvmpipe", ""), 0U);
}

TEST(Selection, TakesAKindAnIdOrPartOfAName) {
    EXPECT_EQ(select_device(machine, "GPU", ""), 3U);
    EXPECT_EQ(select_device(machine, "cpu", ""), 1U);
    EXPECT_EQ(select_device(machine, "1:0", ""), 1U);
    EXPECT_EQ(select_device(machine, " iris ", ""), 2U);
    EXPECT_EQ(select_device(machine, "4090", ""), 3U);
    EXPECT_TRUE(test::refuses([] { select_device(machine, "2:0", "CLAVE_DEVICE="); },
                              {"CLAVE_DEVICE='2:0'", "11:0  GeForce"}));
}

}  // namespace
}  // namespace clave::detail
