// The typed forms. tests/python/test_py_along_axis.py compares many shapes with NumPy.

#include "support/support.hpp"

namespace clave::test {
namespace {

using Ints = std::vector<int>;
using Places = std::vector<std::int64_t>;

Array<int> two_by_three() { return upload(dev(), Ints{3, 1, 3, 0, 5, 4}, {2, 3}); }

TEST(AlongAxis, ScansKeepTheShape) {
    Array<int> a = two_by_three();
    const Array<int> sums = inclusive_scan(a, Axis{1});
    EXPECT_EQ(sums.shape(), a.shape());
    EXPECT_EQ(sums.to_vector(), (Ints{3, 4, 7, 0, 5, 9}));
    exclusive_scan(a, Max{}, Axis{0}, initial(2), out(a));
    EXPECT_EQ(a.to_vector(), (Ints{2, 2, 2, 3, 2, 3}));
    EXPECT_TRUE(refuses([&] { inclusive_scan(a, Axis{2}); }, {"inclusive_scan", "(2, 3)", "axis 2"}));
}

TEST(AlongAxis, SortsMoveWithinEachLine) {
    Array<int> a = two_by_three();
    EXPECT_EQ(argsort(a, Axis{1}).to_vector(), (Places{1, 0, 2, 0, 2, 1}));
    auto places = Array<std::int64_t>::uninitialized(dev(), a.shape());
    argsort(a, Axis{0}, out(places));
    EXPECT_EQ(places.to_vector(), (Places{1, 0, 0, 0, 1, 1}));
    argsort(a, Axis{-1}, Order::descending, out(places));
    EXPECT_EQ(places.to_vector(), (Places{0, 2, 1, 1, 2, 0}));

    Array<int> values = iota<int>(dev(), a.shape());
    sort_by_key(a, values, Axis{0});
    EXPECT_EQ(values.to_vector(), (Ints{3, 1, 2, 0, 4, 5}));
    sort(a, Axis{1}, Order::descending);
    EXPECT_EQ(a.to_vector(), (Ints{3, 1, 0, 5, 4, 3}));
}

TEST(AlongAxis, TopKGivesValuesAndIndices) {
    const Array<int> a = two_by_three();
    const auto [values, indices] = top_k(a, 3);
    EXPECT_EQ(values.to_vector(), (Ints{5, 4, 3}));
    EXPECT_EQ(indices.to_vector(), (Places{4, 5, 0}));
    const TopK<Array<int>> least = top_k(a + 1, 2, Axis{1}, Order::ascending);
    EXPECT_EQ(least.values.shape(), Shape(2, 2));
    EXPECT_EQ(least.values.to_vector(), (Ints{2, 4, 1, 5}));
    EXPECT_EQ(least.indices.to_vector(), (Places{1, 0, 0, 2}));
    EXPECT_EQ(top_k(AnyExpr(a), 1, Axis{0}).indices.to_vector(), (Places{0, 1, 1}));
}

TEST(AlongAxis, HalvesAndComplexNumbersKeepTheirTypes) {
    // In halves, 2048 + 1 is 2048.
    const Array<half> h = upload(dev(), std::vector{half(2048), half(1), half(1)}, {1, 3});
    const Array<half> sums = inclusive_scan(h, Axis{1});
    EXPECT_EQ(static_cast<float>(sums.at(2)), 2050);
    using Complex = std::complex<float>;
    const Array<Complex> z = upload(dev(), std::vector<Complex>{{1, 2}, {0, 1}, {1, 3}});
    EXPECT_EQ(exclusive_scan(z, Prod{}, initial(Complex(0, 1))).to_vector(),
              (std::vector<Complex>{{0, 1}, {-2, 1}, {-1, -2}}));
    EXPECT_EQ(top_k(z, 1).values.item(), Complex(1, 3));
}

}  // namespace
}  // namespace clave::test
