// The typed forms, and a sweep that runs on every driver. tests/python has the hard matrices.

#include "support/solvers.hpp"

namespace clave::test {
namespace {

template <class T>
void check_solvers(std::size_t n) {
    SCOPED_TRACE(n);
    check_eliminations<T>(n);
    check_qr<T>(n + 1, n);
    check_svd<T>(n, n + 1);
    const Array<T> a = test_matrix<T>(n, n);
    const auto [values, vectors] = eig(a);
    EXPECT_SAME_MATRIX(HostMatrix(a) * vectors, HostMatrix(vectors) * values);
    const Array<T> hermitian = a + conj(a.transpose());
    const auto pairs = eigh(hermitian);
    EXPECT_SAME_MATRIX(HostMatrix(pairs.vectors) * pairs.values * HostMatrix(pairs.vectors).adjoint(),
                       hermitian);
}

TEST(Solvers, FactorsMultiplyOut) {
    check_solvers<float>(5);
    if (!is_thorough()) return;
    for (const std::size_t n : {7, 33, 150}) {
        check_solvers<float>(n);
        check_solvers<std::complex<float>>(n);
    }
}

TEST(Solvers, TypesAndErrors) {
    const Array<float> a = upload<float>(dev(), {2, 1, 4, 3}, {2, 2});
    const Array<float> b = upload<float>(dev(), {4, 10});
    static_assert(std::is_same_v<decltype(solve(a, cast<double>(b))), Array<double>>);
    static_assert(std::is_same_v<decltype(eigvals(a)), Array<std::complex<float>>>);
    EXPECT_EQ(solve(a, b).to_vector(), (std::vector<float>{1, 2}));
    EXPECT_EQ(solve_triangular(a, b, Triangle::lower, Diagonal::unit).to_vector(),
              (std::vector<float>{4, -6}));
    EXPECT_EQ(inv(a).to_vector(), (std::vector<float>{1.5, -0.5, -2, 1}));
    EXPECT_EQ(det(a).item(), 2);
    const auto fit = lstsq(a, b);
    EXPECT_NEAR(fit.solution.at(1), 2, 1e-5);
    EXPECT_EQ(fit.rank.item(), 2);
    EXPECT_THROW(cholesky(a), LinAlgError);
}

}  // namespace
}  // namespace clave::test
