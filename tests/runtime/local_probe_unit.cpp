#include "runtime/local_probe.hpp"

#include "runtime/context.hpp"
#include "runtime/settings.hpp"
#include "support/support.hpp"

namespace clave::detail {
namespace {

TEST(LocalProbe, TakesTheFirstSizeThatWorks) {
    Context& context = context_of(test::dev(), "test");
    // No compiler takes an array of 2^63 bytes.
    constexpr std::array<std::uint64_t, 3> sizes{1ULL << 63, 8 << 10, 4 << 10};
    EXPECT_EQ(probe_local_memory(context, sizes), 8U << 10);
    EXPECT_EQ(probe_local_memory(context, std::span(sizes).first(1)), 0U);
}

TEST(LocalProbe, OnlyNvidiaGetsMoreThanItReports) {
    Context& context = context_of(test::dev(), "test");
    const std::uint64_t usual = context.tuning()[settings::local_bytes];
    EXPECT_GE(context.most_local_bytes(), usual);
    EXPECT_EQ(context.most_local_bytes() > usual, context.ptx_level() >= 70);
}

}  // namespace
}  // namespace clave::detail
