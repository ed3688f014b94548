#include "oclgrind/small_sizes.hpp"
#include "support/fused_programs.hpp"

namespace clave::test {
namespace {

// Rows for one work-item, for a team's registers, and for its local memory.
TEST(Merged, RowsAndColumns) {
    for (const auto& sizes : {std::pair<std::size_t, std::size_t>{67, 3}, {5, 203}, {1, 2309}}) {
        const std::size_t rows = sizes.first;
        const std::size_t length = sizes.second;
        const auto host = whole_numbers<int>(rows * length, 100, rows);
        const auto expected = tabulate<int>(host.size(), [&](std::size_t i) {
            const auto row = std::span(host).subspan(i / length * length, length);
            const int low = std::ranges::min(row);
            return (host[i] - low) * (std::ranges::max(row) - low);
        });
        const auto spread = [](const Array<int>& x, Axis axis) {
            const auto above = x - min(x, axis, keepdims);
            return Array<int>(above * max(above, axis, keepdims));
        };
        const Array<int> a = upload(dev(), host, {rows, length});
        EXPECT_EQ(fetch(spread(a, Axis{1})), expected);
        EXPECT_EQ(fetch(spread(a.transpose().clone(), Axis{0}).transpose().clone()), expected);
    }
}

void run_seeds(std::uint64_t first, std::uint64_t end) {
    for (const auto kind :
         {FusedProgram::rows, FusedProgram::pairs, FusedProgram::forces, FusedProgram::stencil}) {
        for (std::uint64_t seed = first; seed < end; ++seed) {
            expect_bits_of_unfused(kind, seed, 1200);
            dev().trim_memory();
        }
    }
}

TEST(Merged, SeededPrograms) { run_seeds(0, 3); }
TEST(Merged, DISABLED_MorePrograms) { run_seeds(3, 15); }

}  // namespace
}  // namespace clave::test
