// Operations with kernels of their own, as nodes of the graph.

#include <clave/call.hpp>

#include "support/support.hpp"

#include <algorithm>
#include <numeric>

namespace clave::test {
namespace {

using Ints = std::vector<std::int32_t>;
using Longs = std::vector<std::int64_t>;
using Floats = std::vector<float>;

/// The last result, where nothing is changed in place.
AnyExpr called(std::string_view name, std::vector<Value> arguments,
               const std::vector<std::string_view>& keywords = {}) {
    return call(name, std::move(arguments), keywords, {.device = dev(), .in_place = false}).back().expr();
}

template <class T>
std::vector<T> items_of(const AnyExpr& value) {
    return Expr<T>(value).to_vector();
}

/// The bytes that a call adds to the pool, kept or not.
std::uint64_t memory_taken(const std::function<void()>& work) {
    dev().finish();
    dev().trim_memory();
    const MemoryUse before = dev().memory_use();
    work();
    const MemoryUse after = dev().memory_use();
    return after.in_use + after.cached - before.in_use - before.cached;
}

TEST(Calls, BuildingLaunchesNothingAndKeepsTheOldItems) {
    Array<int> a = upload(dev(), Ints{3, 1, 2, 1});
    Array<float> m = upload(dev(), Floats{1, 2, 3, 4}, {2, 2});
    const Array<int> places = upload(dev(), Ints{1, 0});
    const auto sparse = SparseMatrix<float>::from_triplets({2, 2}, places, places, m.reshape(4).slice(0, 2));
    std::vector<AnyExpr> lazy;
    const auto build = [&] {
        lazy = {called("inclusive_scan", {a}),
                called("exclusive_scan", {a, Reduction::max, 2}, {"initial"}),
                called("sort", {a, true}, {"descending"}),
                called("sort_by_key", {a, m.reshape(4)}),
                called("argsort", {a}),
                called("searchsorted", {iota<int>(dev(), 4), a, true}, {"right"}),
                called("histogram", {a, 2, 0, 4}),
                called("matmul", {m, m}),
                called("matmul", {m.reshape(4).slice(0, 2), m}),
                called("matvec", {sparse, m.reshape(4).slice(2, 4)})};
    };
    EXPECT_EQ(launches_in(build), 0U);
    a.view().assign(7);
    m.view().assign(7);
    EXPECT_EQ(items_of<int>(lazy[0]), (Ints{3, 4, 6, 7}));
    EXPECT_EQ(items_of<int>(lazy[1]), (Ints{2, 3, 3, 3}));
    EXPECT_EQ(items_of<int>(lazy[2]), (Ints{3, 2, 1, 1}));
    EXPECT_EQ(items_of<float>(lazy[3]), (Floats{2, 4, 3, 1}));
    EXPECT_EQ(items_of<std::int64_t>(lazy[4]), (Longs{1, 3, 2, 0}));
    EXPECT_EQ(items_of<std::int64_t>(lazy[5]), (Longs{4, 2, 3, 2}));
    EXPECT_EQ(items_of<std::int64_t>(lazy[6]), (Longs{2, 2}));
    EXPECT_EQ(items_of<float>(lazy[7]), (Floats{7, 10, 15, 22}));
    EXPECT_EQ(items_of<float>(lazy[8]), (Floats{7, 10}));
    EXPECT_EQ(items_of<float>(lazy[9]), (Floats{6, 4}));
}

TEST(Calls, InPlaceTakesNoCopy) {
    constexpr int size = 3 << 17;
    Array<int> a = full<int>(dev(), size, 1);
    EXPECT_LT(memory_taken([&] { inclusive_scan(a, out(a)); }), size / 10);
    EXPECT_LT(memory_taken([&] { exclusive_scan(a % 2, Max{}, initial(0), out(a)); }), size / 10);
    EXPECT_LT(memory_taken([&] { call("inclusive_scan", {a, a}, {"out"}); }), size / 10);
    EXPECT_EQ(a.at(size - 1), size - 1);

    Array<float> xyz = iota<float>(dev(), size);
    EXPECT_LT(memory_taken([&] { transform_vertices(Mat4::scale(2), xyz, out(xyz)); }), size / 10);
    EXPECT_EQ(xyz.at(size - 1), 2 * (size - 1));
}

TEST(Calls, SmallCallsTakeOneLaunch) {
    const Array<float> m = iota<float>(dev(), {4, 4});
    const Array<float> x = iota<float>(dev(), 4);
    Array<float> y = zeros<float>(dev(), 4);
    EXPECT_EQ(launches_in([&] { matvec(m, x, out(y)); }), 1U);
    EXPECT_EQ(launches_in([&] { gemv(2, m, x, 1, y); }), 1U);
    EXPECT_EQ(launches_in([&] { inclusive_scan(y, out(y)); }), 1U);
    EXPECT_EQ(y.to_vector(), (Floats{42, 156, 342, 600}));
    EXPECT_EQ(launches_in([&] { gather(x, 3 - iota<int>(dev(), 4), out(y)); }), 1U);
}

TEST(Calls, AnOverlapCostsTheResultAndNotTheInput) {
    Array<float> table = full<float>(dev(), {64, 4096}, 1);
    const Array<float> x = full<float>(dev(), 4096, 1);
    const View<float> column = table.transpose().slice(0, 1).reshape(64);
    EXPECT_LT(memory_taken([&] { gemv(1, table, x, 2, column); }), table.size() / 4);
    EXPECT_EQ(column.to_vector(), Floats(64, 4098));

    const View<float> all = table.reshape(-1);
    EXPECT_LT(memory_taken([&] { gather(all, 1 - iota<int>(dev(), 2), out(all.slice(0, 2))); }),
              all.size() / 4);
    EXPECT_EQ(all.slice(0, 3).to_vector(), (Floats{1, 4098, 1}));
}

TEST(Calls, AnExpressionThatIsHeldOutlivesAScanInPlace) {
    Array<int> a = upload(dev(), Ints{1, 2, 3});
    const Expr<int> doubled = 2 * a;
    inclusive_scan(doubled, out(a));
    EXPECT_EQ(a.to_vector(), (Ints{2, 6, 12}));
    EXPECT_EQ(doubled.to_vector(), (Ints{2, 4, 6}));
}

/// Two (m, k) matrices times a (k, n) one, in arithmetic that wraps; then the same by rows and by columns.
template <class T>
void check_integer_products(int m, int k, int n) {
    const std::vector<T> a = random_values<T>(2UL * m * k, 1);
    const std::vector<T> b = random_values<T>(1UL * k * n, 2);
    const auto item = [&](int row, int column) {
        std::uint64_t sum = 0;
        for (int i = 0; i < k; ++i)
            sum += static_cast<std::uint64_t>(a[row * k + i]) * static_cast<std::uint64_t>(b[i * n + column]);
        return sum;
    };
    const Array<T> batch = upload(dev(), a, {2, m, k});
    const Array<T> matrix = upload(dev(), b, {k, n});
    const auto row = batch.reshape(-1).slice(0, k);
    const auto column = matrix.transpose().slice(0, 1).reshape(k);
    const AnyExpr product = called("matmul", {batch, matrix});
    EXPECT_EQ(product.shape(), Shape(2, m, n));
    EXPECT_EQ(items_of<T>(product), tabulate<T>(2 * m * n, [&](int i) { return item(i / n, i % n); }));
    EXPECT_EQ(items_of<T>(called("matmul", {batch, column})),
              tabulate<T>(2 * m, [&](int i) { return item(i, 0); }));
    EXPECT_EQ(items_of<T>(called("matmul", {row, matrix})),
              tabulate<T>(n, [&](int i) { return item(0, i); }));
    EXPECT_EQ(Expr<T>(called("matmul", {row, column})).item(), static_cast<T>(item(0, 0)));
}

TEST(Calls, IntegerProductsAreExactAndWrap) {
    check_integer_products<std::int64_t>(5, 67, 3);
    check_integer_products<std::int8_t>(3, 19, 17);
}

TEST(Calls, ProductsOfBoolsAndOfNothing) {
    const Expr<bool> a = upload(dev(), Ints{1, 1, 0, 0}, {2, 2}) != 0;
    EXPECT_EQ(items_of<bool>(called("matmul", {a, a.transpose()})), (std::vector{true, false, false, false}));
    EXPECT_EQ(items_of<int>(called("matmul", {zeros<int>(dev(), {2, 0}), zeros<int>(dev(), {0, 1})})),
              Ints(2));
    const auto batch = [](int length) { return zeros<int>(dev(), {length, 2, 2}); };
    EXPECT_TRUE(refuses([&] { called("matmul", {batch(3), batch(4)}); }, {"(3, 2, 2)", "(4, 2, 2)"}));
    EXPECT_TRUE(refuses([&] { called("matmul", {batch(3), 2}); }, {"(3, 2, 2)", "()"}));
}

TEST(Calls, UpdatesAreInPlaceOrGiveCopies) {
    Array<int> a = upload(dev(), Ints{3, 1, 2});
    EXPECT_EQ(items_of<int>(called("scatter_add", {a, List{2, {0, 0}}, 5})), (Ints{13, 1, 2}));
    call("sort", {a});
    EXPECT_EQ(a.to_vector(), (Ints{1, 2, 3}));
    EXPECT_EQ(call("compress", {a > 1, a, a}, {"out"})[0].expr().shape(), Shape(2));
    EXPECT_EQ(a.to_vector(), (Ints{2, 3, 3}));
    EXPECT_EQ(items_of<std::int64_t>(called("histogram", {a, 2})), (Longs{1, 2}));
    EXPECT_EQ(items_of<std::int64_t>(called("bincount", {a, 5}, {"minlength"})), (Longs{0, 0, 1, 2, 0}));
}

}  // namespace
}  // namespace clave::test
