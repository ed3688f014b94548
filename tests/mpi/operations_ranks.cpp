#include "mpi/ranks.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numeric>

namespace clave::test {
namespace {

using mpi::Sharded;
using Words64 = std::vector<std::uint64_t>;

constexpr std::size_t sizes[] = {1, 3, 10007};

/// `x -> scale * x + shift`, packed in the halves of a word. Composing them does not commute.
std::uint64_t composed(std::uint64_t a, std::uint64_t b) {
    const std::uint64_t scale = (a >> 32) * (b >> 32) | 1;
    return scale << 32 | static_cast<std::uint32_t>(a * (b >> 32) + b);
}

Words64 affine_maps(std::size_t size) {
    Words64 maps = random_values<std::uint64_t>(size, size);
    for (std::uint64_t& each : maps) each |= 1ULL << 32;
    return maps;
}

Function<std::uint64_t(std::uint64_t, std::uint64_t)> composer() {
    return {
        "ulong then(ulong a, ulong b) { return (a >> 32) * (b >> 32) << 32 | (uint)(a * (b >> 32) + b); }",
        "then"};
}

TEST(Sharded, SourcesAndExpressionsAreThoseOfOneDevice) {
    const Device device = world().device();
    for (const std::uint64_t rows : {0, 1, 1001}) {
        const Shape shape{rows, 3};
        const Array<float> weights = upload<float>(device, {1, 2, 4});
        Sharded<float> a = mpi::random_normal<float>(world(), shape, 7);
        a += weights * mpi::iota<float>(world(), shape);
        const Array<float> noise = random_normal<float>(device, shape, 7);
        EXPECT_EQ(a.shape(), shape);
        EXPECT_EQ(whole(a).to_vector(),
                  Array<float>(noise + weights * iota<float>(device, shape)).to_vector());
        EXPECT_EQ(whole(mpi::linspace<float>(world(), -1, 2, rows)).to_vector(),
                  Array<float>(linspace<float>(device, -1, 2, rows)).to_vector());
    }
}

TEST(Sharded, Reductions) {
    for (const std::size_t size : sizes) {
        std::vector<float> values = random_values<float>(size, size);
        for (float& value : values) value = std::round(value * 8);  // ties, and exact sums
        const double total = std::accumulate(values.begin(), values.end(), 0.0);
        const double squares = std::inner_product(values.begin(), values.end(), values.begin(), 0.0);
        const Words64 maps = affine_maps(size);
        for (const mpi::Partition& partition : partitions_of(size)) {
            const Sharded<float> a = spread(partition, values);
            EXPECT_EQ(sum(a), total);
            EXPECT_EQ(dot(a, a), squares);
            EXPECT_FLOAT_EQ(norm(a), static_cast<float>(std::sqrt(squares)));
            EXPECT_FLOAT_EQ(mean(a), static_cast<float>(total / static_cast<double>(size)));
            EXPECT_EQ(min(a), std::ranges::min(values));
            EXPECT_EQ(argmax(a), std::ranges::max_element(values) - values.begin());
            EXPECT_EQ(count_nonzero(a), size - std::ranges::count(values, 0));
            EXPECT_EQ(all(a), std::ranges::count(values, 0) == 0);
            EXPECT_EQ(reduce(spread(partition, maps), composer()),
                      std::accumulate(maps.begin() + 1, maps.end(), maps[0], composed));
        }
    }
    const Sharded<float> none = mpi::iota<float>(world(), 0);
    EXPECT_EQ(prod(none), 1);
    EXPECT_TRUE(refuses([&] { min(none); }, {"min"}));
}

TEST(Sharded, ReductionsAlongAxes) {
    const Array<int> matrix = upload(world().device(), random_values<int>(15, 1), {5, 3});
    for (const mpi::Partition& partition : partitions_of(5)) {
        const Sharded<int> a = shard(partition, matrix);
        EXPECT_EQ(argmin(a, mpi::across_rows).to_vector(), argmin(matrix, Axis{0}).to_vector());
        EXPECT_EQ(whole(sum(a, Axis{1})).to_vector(), sum(matrix, Axis{1}).to_vector());
        EXPECT_TRUE(refuses([&] { sum(a, Axis{0}); }, {"across_rows"}));
    }
}

TEST(Sharded, ReductionsAlongSeveralAxes) {
    const Array<int> cube = upload(world().device(), random_values<int>(30, 1), {5, 2, 3});
    for (const mpi::Partition& partition : partitions_of(5)) {
        const Sharded<int> a = shard(partition, cube);
        const Array<std::int64_t> within = whole(sum(a, Axes{1, 2}, keepdims));
        EXPECT_EQ(within.shape(), Shape(5, 1, 1));
        EXPECT_EQ(within.to_vector(), sum(cube, Axes{1, 2}).to_vector());
        const Array<std::int64_t> across = argmax(a, mpi::across_rows, Axis{-1}, keepdims);
        EXPECT_EQ(across.shape(), Shape(1, 2, 1));
        EXPECT_EQ(across.to_vector(), argmax(cube, Axes{0, 2}).to_vector());
        EXPECT_EQ(max(a, keepdims).shape(), Shape(1, 1, 1));
        EXPECT_TRUE(refuses([&] { sum(a, Axes{2, 0}); }, {"across_rows"}));
    }
}

TEST(Sharded, CountsOver2To31) {
    constexpr std::int64_t count = (std::int64_t{1} << 32) + 5;
    const auto numbers = mpi::iota<std::int64_t>(world(), count);
    EXPECT_EQ(numbers.size(), count);
    EXPECT_EQ(count_nonzero(numbers), count - 1);
    const auto [before, after] = exchange_halo(numbers, 1, mpi::Edges::periodic);
    EXPECT_EQ(before.item(), (numbers.partition().first() + count - 1) % count);
    EXPECT_EQ(after.item(), numbers.partition().last() % count);
}

TEST(Sharded, Scans) {
    for (const std::size_t size : sizes) {
        const Words64 maps = affine_maps(size);
        const std::uint64_t start = 3ULL << 32 | 4;
        Words64 sums(size);
        Words64 in_segments(size, start);
        std::inclusive_scan(maps.begin(), maps.end(), sums.begin());
        for (std::size_t i = 1; i < size; ++i) {
            if (i % 2502 != 0) in_segments[i] = composed(in_segments[i - 1], maps[i - 1]);
        }
        for (const mpi::Partition& partition : partitions_of(size)) {
            const Sharded<std::uint64_t> a = spread(partition, maps);
            EXPECT_TRUE(whole(inclusive_scan(a)).to_vector() == sums);
            const Sharded<bool> heads = shard(partition, iota<int>(world().device(), size) % 2502 == 0);
            EXPECT_TRUE(whole(exclusive_scan(a, composer(), segments(heads), initial(start))).to_vector() ==
                        in_segments);
        }
    }
}

TEST(Sharded, Histogram) {
    const auto values = random_values<std::uint8_t>(10007, 1);
    std::vector<std::int64_t> expected(16);
    for (const std::uint8_t value : values) ++expected[value / 16];
    for (const mpi::Partition& partition : partitions_of(values.size()))
        EXPECT_EQ(histogram(spread(partition, values), 16, 0, 256).to_vector(), expected);
}

TEST(Sharded, SortsAreStableAndKeepThePartition) {
    for (const std::size_t size : {0, 1, 3, 10007}) {
        for (const int kinds : {1, 5, INT32_MAX}) {
            std::vector<int> keys = random_values<int>(size, size);
            for (int& key : keys) key %= kinds;
            std::vector<int> places(size);
            std::iota(places.begin(), places.end(), 0);
            std::vector<int> falling = places;
            std::ranges::stable_sort(falling, [&](int a, int b) { return keys[a] > keys[b]; });
            std::vector<int> rising = keys;
            std::ranges::sort(rising);
            for (const mpi::Partition& partition : partitions_of(size)) {
                Sharded<int> a = spread(partition, keys);
                Sharded<int> values = spread(partition, places);
                sort_by_key(a, values, Order::descending);
                EXPECT_TRUE(whole(values).to_vector() == falling);
                sort(a);
                EXPECT_TRUE(whole(a).to_vector() == rising);
                EXPECT_EQ(a.partition(), partition);
            }
        }
    }
}

TEST(Sharded, HalosReachPastSmallShards) {
    constexpr int rows = 7;
    for (const mpi::Partition& partition : partitions_of(rows)) {
        const Sharded<int> a = shard(partition, iota<int>(world().device(), rows));
        for (const mpi::Edges edges : {mpi::Edges::open, mpi::Edges::periodic}) {
            const auto run_from = [&](int first) {
                std::vector<int> run;
                for (int i = first; i < first + 4; ++i) {
                    if (edges == mpi::Edges::periodic || (i >= 0 && i < rows))
                        run.push_back((i + rows) % rows);
                }
                return run;
            };
            const auto [before, after] = exchange_halo(a, 4, edges);
            EXPECT_EQ(before.to_vector(), run_from(static_cast<int>(partition.first()) - 4));
            EXPECT_EQ(after.to_vector(), run_from(static_cast<int>(partition.last())));
        }
    }
}

TEST(Sharded, MessagesLongerThanOnePart) {
    const auto values = random_values<std::uint64_t>(5'000'011, 1);
    const auto partitions = partitions_of(values.size());
    const auto moved = redistribute(spread(partitions[2], values), partitions[1]);
    EXPECT_EQ(moved.partition(), partitions[1]);
    EXPECT_TRUE(whole(moved).to_vector() == values);
}

TEST(Sharded, DenseAndSparseProducts) {
    const Device device = world().device();
    for (const auto& [m, n] : {std::pair<std::size_t, std::size_t>{2, 3}, {101, 101}, {50, 203}}) {
        const auto draws = random_values<std::uint8_t>(m * n + n, m);
        const std::vector<float> x(draws.end() - n, draws.end());
        std::vector<float> dense(m * n);
        std::vector<float> expected(m);
        std::vector<std::size_t> rows;
        std::vector<std::size_t> columns;
        std::vector<float> values;
        for (std::size_t i = 0; i < m * n; ++i) {
            if (draws[i] > 20 && i != 1) continue;
            rows.push_back(i / n);
            columns.push_back(i % n);
            values.push_back(dense[i] = draws[i]);
            expected[i / n] += dense[i] * x[i % n];
        }
        const auto sparse = shard(
            world(), SparseMatrix<float>::from_triplets({m, n}, upload(device, rows), upload(device, columns),
                                                        upload(device, values)));
        for (const mpi::Partition& partition : partitions_of(n)) {
            const Sharded<float> vector = spread(partition, x);
            EXPECT_EQ(whole(matvec(shard(world(), upload(device, dense, {m, n})), vector)).to_vector(),
                      expected);
            EXPECT_EQ(whole(matvec(sparse, vector)).to_vector(), expected);
        }
    }
}

// The first half's sum overflows a half, and the second half takes it back.
TEST(Sharded, HalvesAddUpAsFloats) {
    if (!is_thorough()) GTEST_SKIP() << "it builds many kernels";
    constexpr std::size_t rows = 1001;
    const auto draws = random_values<std::uint8_t>(rows, 1);
    std::vector<half> values;
    std::vector<float> running;
    float total = 0;
    for (std::size_t i = 0; i < rows; ++i) {
        const auto value = static_cast<float>((200 + draws[i] % 10) * (i < rows / 2 ? 1 : -1));
        values.emplace_back(value);
        running.push_back(half(total += value));
    }
    std::vector<float> falling(values.begin(), values.end());
    std::sort(falling.rbegin(), falling.rend());
    const auto floats = [](const Sharded<half>& items) { return whole(cast<float>(items)).to_vector(); };
    for (const mpi::Partition& partition : partitions_of(rows)) {
        Sharded<half> x = spread(partition, values);
        const half product = dot(x, x * 0 + 1);
        EXPECT_EQ(static_cast<float>(product), running.back());
        EXPECT_EQ(static_cast<float>(sum(x)), running.back());
        EXPECT_EQ(floats(inclusive_scan(x)), running);
        sort(x, Order::descending);
        EXPECT_EQ(floats(x), falling);
    }
    const Sharded<half> ones = mpi::full<half>(world(), {5, 2}, half(1));
    const Array<half> down = dot(ones, ones, mpi::across_rows);
    const Sharded<half> along = dot(ones, ones, Axis{1});
    EXPECT_EQ(static_cast<float>(down.at(1)), 5);
    EXPECT_EQ(floats(along), std::vector<float>(5, 2));
}

TEST(Sharded, ComplexNumbers) {
    if (!is_thorough()) GTEST_SKIP() << "it builds many kernels";
    using Complex = std::complex<float>;
    constexpr std::size_t rows = 301;
    const Device device = world().device();
    const auto draws = random_values<std::uint8_t>(2 * rows, 1);
    std::vector<Complex> values;
    std::vector<Complex> products;
    for (std::size_t i = 0; i < rows; ++i) values.emplace_back(draws[i] % 9, draws[rows + i] % 9);
    for (std::size_t i = 0; i < rows; ++i) products.push_back(values[i] * values[rows - 1 - i]);
    std::vector<Complex> running(rows);
    std::partial_sum(values.begin(), values.end(), running.begin());
    std::vector<Complex> falling = values;
    std::ranges::sort(falling, std::greater(), [](Complex z) { return std::pair(z.real(), z.imag()); });
    const Expr<int> places = iota<int>(device, rows);
    const auto matrix =
        shard(world(), SparseMatrix<Complex>::from_triplets({rows, rows}, places, int{rows} - 1 - places,
                                                            upload(device, values)));
    for (const mpi::Partition& partition : partitions_of(rows)) {
        Sharded<Complex> z = spread(partition, values);
        EXPECT_EQ(sum(z), running.back());
        EXPECT_EQ(whole(inclusive_scan(z)).to_vector(), running);
        EXPECT_EQ(whole(matvec(matrix, z)).to_vector(), products);
        EXPECT_EQ(whole(matvec(mpi::full<Complex>(world(), {3, rows}, Complex(0, 1)), z)).to_vector(),
                  std::vector(3, Complex(0, 1) * running.back()));
        sort(z, Order::descending);
        EXPECT_EQ(whole(z).to_vector(), falling);
    }
}

TEST(Sharded, Vertices) {
    const Array<float> points = upload(world().device(), random_values<float>(33, 1), {11, 3});
    const Mat4d matrix = Mat4d::translate({1, 2, 3});
    for (const mpi::Partition& partition : partitions_of(11)) {
        EXPECT_EQ(whole(transform_vertices(matrix, shard(partition, points))).to_vector(),
                  transform_vertices(matrix, points).to_vector());
    }
}

}  // namespace
}  // namespace clave::test
