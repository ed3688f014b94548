#include "support/solvers.hpp"

#include "oclgrind/small_sizes.hpp"

namespace clave::test {
namespace {

// One work-item, and then two panels and two leaves.
TEST(Solvers, Eliminations) {
    check_eliminations<float>(3);
    check_eliminations<float>(11);
}

TEST(Solvers, Reflectors) {
    check_qr<float>(4, 3);
    check_svd<float>(10, 5);
}

}  // namespace
}  // namespace clave::test
