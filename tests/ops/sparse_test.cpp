#include "support/support.hpp"

#include <cmath>
#include <limits>

namespace clave::test {
namespace {

using Indices = std::vector<std::int64_t>;
using Floats = std::vector<float>;
using Sparse = SparseMatrix<float>;

/// A random matrix with rows of given lengths, whose columns come in any order and may repeat.
template <class T>
struct HostMatrix {
    HostMatrix(const Indices& lengths, std::size_t width) : shape(lengths.size(), width), offsets{0} {
        for (const std::int64_t length : lengths) {
            rows.insert(rows.end(), static_cast<std::size_t>(length), std::ssize(offsets) - 1);
            offsets.push_back(std::ssize(rows));
        }
        for (const std::uint64_t word : random_values<std::uint64_t>(rows.size(), 1))
            columns.push_back(static_cast<std::int64_t>(word % width));
        values = random_values<T>(rows.size(), 2);
    }

    SparseMatrix<T> from_csr() const {
        return SparseMatrix<T>::from_csr(shape, upload(dev(), offsets), upload(dev(), columns),
                                         upload(dev(), values));
    }

    /// Multiplies a random vector by `a`, which is this matrix or its transpose.
    testing::AssertionResult agrees(const SparseMatrix<T>& a, bool transposed = false) const {
        const std::vector<T> x = random_values<T>(shape[transposed ? 0 : 1], 3);
        std::vector<long double> sums(shape[transposed ? 1 : 0]);
        std::vector<long double> sizes(sums.size());
        for (std::size_t i = 0; i < values.size(); ++i) {
            const auto to = static_cast<std::size_t>(transposed ? columns[i] : rows[i]);
            const auto from = static_cast<std::size_t>(transposed ? rows[i] : columns[i]);
            const long double term = static_cast<long double>(values[i]) * x[from];
            sums[to] += term;
            sizes[to] += std::abs(term);
        }
        Array<T> y = upload(dev(), std::vector<T>(sums.size(), NAN));
        matvec(a, upload(dev(), x), out(y));
        const std::vector<T> got = y.to_vector();
        for (std::size_t i = 0; i < got.size(); ++i) {
            if (std::abs(got[i] - sums[i]) <= 4 * std::numeric_limits<T>::epsilon() * sizes[i]) continue;
            return testing::AssertionFailure() << "row " << i << " is " << got[i] << ", not " << sums[i];
        }
        if (got != matvec(a, upload(dev(), x)).to_vector())
            return testing::AssertionFailure() << "a second run differs";
        return testing::AssertionSuccess();
    }

    Shape shape;
    Indices offsets;
    Indices rows;
    Indices columns;
    std::vector<T> values;
};

/// Mostly short or empty rows, and a few that span tiles.
Indices uneven_lengths(std::size_t rows) {
    Indices lengths;
    for (const std::uint32_t word : random_values<std::uint32_t>(rows, 4))
        lengths.push_back(20000 / (word % 10000 + 1) - 2);
    return lengths;
}

Sparse from_csr(const Shape& shape, const Indices& offsets, const Indices& columns, const Floats& values) {
    return Sparse::from_csr(shape, upload(dev(), offsets), upload(dev(), columns), upload(dev(), values));
}

Sparse from_triplets(const Shape& shape, const Indices& rows, const Indices& columns, const Floats& values) {
    return Sparse::from_triplets(shape, upload(dev(), rows), upload(dev(), columns), upload(dev(), values));
}

Sparse wide() {
    return from_csr({4, 5}, {0, 1, 3, 6, 10}, {1, 2, 3, 0, 1, 2, 0, 1, 2, 4},
                    {10, 8, 9, 5, 6, 7, 1, 2, 3, 4});
}

Array<float> filled(std::size_t count, float value) { return upload(dev(), Floats(count, value)); }

TEST(SparseProduct, WideMatrix) {
    const Sparse a = wide();
    EXPECT_EQ(a.shape(), Shape(4, 5));
    EXPECT_EQ(a.nonzeros(), 10U);
    EXPECT_EQ(matvec(a, filled(5, 1)).to_vector(), (Floats{10, 17, 18, 10}));
}

TEST(SparseProduct, SizesAroundTileEdges) {
    // The sizes of a work-item's share, and of the tiles of small and large GPUs and of a CPU.
    for (const std::int64_t edge : {4, 8, 253, 509, 2045, 2 * 2045, 16384}) {
        for (std::int64_t n = edge - 2; n <= edge + 2; ++n) {
            const auto count = static_cast<std::size_t>(n);
            Indices gap(count);
            gap.push_back(3);
            for (const Indices& lengths : {Indices{n}, Indices{n, 0, n, 1}, Indices(count, 1), gap}) {
                const HostMatrix<float> host(lengths, 97);
                ASSERT_TRUE(host.agrees(host.from_csr())) << n << " with " << lengths.size() << " rows";
            }
        }
    }
}

TEST(SparseProduct, VeryLongRows) {
    const HostMatrix<float> host({3, 31 * 2045L, 32 * 2045L, 33 * 2045L, 0, 34 * 2045L, 1200000, 5}, 1000);
    EXPECT_TRUE(host.agrees(host.from_csr()));
}

TEST(SparseProduct, ALongSumDoesNotStall) {
    const std::int64_t n = (1 << 24) + (1 << 20);
    const auto a = Sparse::from_csr({1, 1}, upload(dev(), Indices{0, n}), zeros<std::int32_t>(dev(), n),
                                    full<float>(dev(), n, 1));
    EXPECT_NEAR(matvec(a, filled(1, 1)).item(), static_cast<double>(n), 32);
}

TEST(SparseProduct, Doubles) {
    if (!dev().info().has_double) GTEST_SKIP() << "the device has no doubles";
    const HostMatrix<double> host(uneven_lengths(20000), 3001);
    EXPECT_TRUE(host.agrees(host.from_csr()));
    const Array<double> y = matvec(wide(), upload<double>(dev(), {0, 0, 0, 0, 0.1}));
    EXPECT_EQ(y.to_vector(), (std::vector<double>{0, 0, 0, 0.4}));
}

TEST(SparseProduct, NanStaysInItsRows) {
    const Sparse a = from_csr({4, 2}, {0, 1, 2, 2, 3}, {0, 1, 1}, {1, 2, 3});
    const Floats y = matvec(a, upload<float>(dev(), {NAN, 5})).to_vector();
    EXPECT_TRUE(std::isnan(y[0]));
    EXPECT_EQ(Floats(y.begin() + 1, y.end()), (Floats{10, 0, 15}));
}

TEST(SparseProduct, EmptyMatrices) {
    for (const Shape& shape : {Shape(0, 0), Shape(0, 3), Shape(3, 0), Shape(20000, 2)}) {
        for (const Sparse& a :
             {from_triplets(shape, {}, {}, {}), from_csr(shape, Indices(shape[0] + 1), {}, {})}) {
            EXPECT_EQ(a.nonzeros(), 0U);
            EXPECT_EQ(matvec(a, filled(shape[1], NAN)).to_vector(), Floats(shape[0]));
            EXPECT_EQ(matvec(a.transpose(), filled(shape[0], NAN)).to_vector(), Floats(shape[1]));
        }
    }
}

TEST(SparseProduct, GemvReadsYOnlyIfBetaIsNotZero) {
    // The middle row spans tiles, and so is written by another kernel than its neighbours.
    const Sparse a = from_csr({3, 1}, {0, 1, 40001, 40001}, Indices(40001), Floats(40001, 1));
    Array<float> y = filled(3, NAN);
    gemv(2, a, filled(1, 1), 0, y);
    EXPECT_EQ(y.to_vector(), (Floats{2, 80000, 0}));
    y.set(2, 8);
    gemv(y.slice(0, 1), a, filled(1, 1), -0.5, y);
    EXPECT_EQ(y.to_vector(), (Floats{1, 40000, -4}));
    y = filled(3, NAN);
    gemv(1, a, filled(1, 1), filled(1, 0), y);
    EXPECT_EQ(y.to_vector(), (Floats{1, 40000, 0}));
}

TEST(SparseProduct, ViewsAndOverlap) {
    Array<float> items = upload<float>(dev(), {-1, 1, 1, 1, 1, 1, -1, -1, -1});
    const Expr<float> before = items + 1;
    matvec(wide(), items.slice(1, 6), out(items.slice(1, 9, 2)));
    EXPECT_EQ(items.to_vector(), (Floats{-1, 10, 1, 17, 1, 18, -1, 10, -1}));
    EXPECT_EQ(before.to_vector(), (Floats{0, 2, 2, 2, 2, 2, 0, 0, 0}));
    EXPECT_EQ(matvec(wide(), items.slice(0, 9, 2)).to_vector(), (Floats{10, -1, 8, 0}));
    EXPECT_EQ(matvec(wide(), items.slice(2, 7)).to_vector(), (Floats{170, 170, 114, 34}));
}

TEST(SparseProduct, RefusesWrongOperands) {
    const Sparse a = wide();
    Array<float> y = filled(5, 7);
    AnyArray integers = upload(dev(), Indices(4)).release();
    EXPECT_TRUE(refuses([&] { matvec(a, filled(4, 1)); }, {"matvec", "(4, 5)", "(4,)"}));
    EXPECT_TRUE(refuses([&] { gemv(1, a, filled(5, 1), 1, y); }, {"gemv", "(4, 5)", "(5,)"}));
    EXPECT_TRUE(refuses([&] { gemv(y, a, y, 1, y.slice(0, 4)); }, {"alpha", "(5,)"}));
    EXPECT_TRUE(refuses([&] { gemv(1, a, y, 1, integers); }, {"float32", "int64"}));
    EXPECT_TRUE(refuses([&] { matvec(Sparse(), y); }, {"default-constructed"}));
    EXPECT_EQ(y.to_vector(), Floats(5, 7));
}

TEST(SparseBuild, TripletsInAnyOrderAreSummed) {
    const Sparse a = from_triplets({3, 2}, {2, 0, 2, 2, 0}, {1, 0, 1, 0, 0}, {1, 2, 4, 8, -2});
    EXPECT_EQ(a.nonzeros(), 3U);
    EXPECT_EQ(matvec(a, upload<float>(dev(), {1, 10})).to_vector(), (Floats{0, 0, 58}));

    const HostMatrix<float> host(uneven_lengths(20000), 3001);
    EXPECT_TRUE(host.agrees(from_triplets({3001, 20000}, host.columns, host.rows, host.values), true));
}

TEST(SparseBuild, TheTransposeIsBuiltOnce) {
    const HostMatrix<float> host(uneven_lengths(20000), 3001);
    const Sparse transposed = host.from_csr().transpose();
    EXPECT_EQ(transposed.nonzeros(), host.values.size());
    EXPECT_TRUE(host.agrees(transposed, true));
    const std::uint64_t in_use = dev().memory_use().in_use;
    const Sparse original = transposed.transpose();
    const Sparse again = original.transpose();
    EXPECT_EQ(dev().memory_use().in_use, in_use);
    EXPECT_EQ(again.shape(), Shape(3001, 20000));
    EXPECT_TRUE(host.agrees(original));
}

TEST(SparseBuild, RefusesBadArrays) {
    EXPECT_TRUE(refuses([] { from_triplets({2, 3}, {0, 2}, {0, 0}, {1, 1}); }, {"rows[1] is 2", "(2, 3)"}));
    EXPECT_TRUE(refuses([] { from_triplets({2, 3}, {0, 1}, {-1, 3}, {1, 1}); }, {"columns[0] is -1"}));
    EXPECT_TRUE(refuses([] { from_triplets({2, 3}, {0}, {0, 0}, {1, 1}); }, {"(1,)", "(2,)"}));
    EXPECT_TRUE(refuses([] { from_triplets(6, {}, {}, {}); }, {"(6,)"}));
    EXPECT_TRUE(refuses([] { from_csr({2, 3}, {0, 1}, {0}, {1}); }, {"(2, 3)", "(3,)", "(2,)"}));
    EXPECT_TRUE(refuses([] { from_csr({2, 3}, {1, 1, 1}, {0}, {1}); }, {"offsets[0] is 1"}));
    EXPECT_TRUE(refuses([] { from_csr({2, 3}, {0, 2, 1}, {0}, {1}); }, {"offsets[2] is 1", "less"}));
    EXPECT_TRUE(refuses([] { from_csr({2, 3}, {0, 1, 2}, {0}, {1}); }, {"last offset is 2", "1 values"}));
    EXPECT_TRUE(refuses([] { from_csr({2, 3}, {0, 1, 1}, {1LL << 32}, {1}); }, {"is 4294967296"}));
    const Array<float> reals = filled(1, 0);
    const Array<std::int64_t> whole = upload(dev(), Indices{0});
    EXPECT_TRUE(refuses([&] { Sparse::from_triplets({1, 1}, reals, whole, reals); }, {"rows are float32"}));
    EXPECT_TRUE(refuses([&] { AnySparseMatrix::from_triplets({1, 1}, whole, whole, whole); }, {"not int64"}));
}

TEST(SparseFile, EitherFormatLoads) {
    const TempFolder folder;
    const std::string array =
        folder.write("a.mtx", "%%MatrixMarket matrix array real general\n2 2\n1\n0\n3\n4\n");
    const std::string pattern =
        folder.write("p.mtx", "%%MatrixMarket matrix coordinate pattern general\n1 1 0");
    const Sparse a = Sparse::load(dev(), array);
    EXPECT_EQ(a.nonzeros(), 3U);
    const Array<float> y(eval("A @ x", {{"x", upload<float>(dev(), {1, 10})}}, {{"A", a}}, {}));
    EXPECT_EQ(y.to_vector(), (Floats{31, 40}));
    EXPECT_FALSE(is_sparse_file(array));
    EXPECT_TRUE(is_sparse_file(pattern));
    EXPECT_TRUE(refuses<FileError>([&] { load(dev(), pattern); }, {"p.mtx", "SparseMatrix::load"}));
}

}  // namespace
}  // namespace clave::test
