// Kernels that the scheduler merges: their bits against the unfused. tests/python has values from NumPy.

#include "support/fused_programs.hpp"

namespace clave::test {
namespace {

/// The seeds are dealt to the instances, which can then run side by side.
class Fusion : public testing::TestWithParam<std::uint64_t> {
public:
    static constexpr std::uint64_t instances = 4;

protected:
    static void check(FusedProgram::Kind kind, std::uint64_t quick, std::uint64_t thorough) {
        for (std::uint64_t seed = GetParam(); seed < (is_thorough() ? thorough : quick); seed += instances)
            expect_bits_of_unfused(kind, seed, 300'000);
    }
};

TEST_P(Fusion, RowsHaveTheBitsOfTheUnfused) { check(FusedProgram::rows, 12, 240); }
TEST_P(Fusion, PairsHaveTheBitsOfTheUnfused) { check(FusedProgram::pairs, 6, 120); }
TEST_P(Fusion, ForcesHaveTheBitsOfTheUnfused) { check(FusedProgram::forces, 4, 60); }
TEST_P(Fusion, StencilsHaveTheBitsOfTheUnfused) { check(FusedProgram::stencil, 4, 60); }

INSTANTIATE_TEST_SUITE_P(Seeded, Fusion, testing::Range<std::uint64_t>(0, Fusion::instances));

}  // namespace
}  // namespace clave::test
