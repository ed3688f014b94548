#include <clave/opencl.hpp>

#include "support/support.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>

namespace clave::test {
namespace {

using Ints = std::vector<std::int32_t>;
using Longs = std::vector<std::int64_t>;
using Floats = std::vector<float>;

/// Both sides of every power of two, since each tile, block and limit of one launch is one.
std::vector<std::size_t> sizes_up_to(std::size_t most) {
    std::vector<std::size_t> sizes{0, 1, 2};
    for (std::size_t size = 4; size <= most; size *= 2) sizes.insert(sizes.end(), {size - 1, size, size + 1});
    return sizes;
}

/// From `-length` to `length - 1`.
Ints random_indices(std::size_t count, std::size_t length) {
    Ints indices;
    for (const std::uint32_t word : random_values<std::uint32_t>(count, count))
        indices.push_back(static_cast<std::int32_t>(word % (2 * length) - length));
    return indices;
}

std::size_t row_of(std::int32_t index, std::size_t length) { return index < 0 ? index + length : index; }

template <class T>
std::vector<T> gathered(const std::vector<T>& values, const Ints& indices, std::size_t width = 1) {
    std::vector<T> result;
    for (const std::int32_t index : indices) {
        const T* row = &values[row_of(index, values.size() / width) * width];
        result.insert(result.end(), row, row + width);
    }
    return result;
}

template <std::size_t Size>
using Bytes = std::array<std::uint8_t, Size>;

template <std::size_t Size>
std::vector<Bytes<Size>> random_structs(std::size_t count) {
    const std::vector<std::uint8_t> bytes = random_values<std::uint8_t>(count * Size, Size);
    std::vector<Bytes<Size>> structs(count);
    for (std::size_t i = 0; i < count; ++i) std::copy_n(&bytes[i * Size], Size, structs[i].begin());
    return structs;
}

TEST(Indexing, SizesOfGather) {
    const Floats values = random_values<float>(1001, 1);
    const Array<float> x = upload(dev(), values);
    for (const std::size_t size : sizes_up_to(1 << 17)) {
        Ints indices = random_indices(size, values.size());
        for (std::int32_t& index : std::span(indices).last(size / 2)) index = std::abs(index + 1) % 1001;
        const Array<std::int32_t> picks = upload(dev(), indices);
        Floats expected = gathered(values, indices);
        ASSERT_EQ(gather(x, picks).to_vector(), expected) << size;

        Array<float> longer = upload(dev(), Floats(size + 2, 7));
        gather(x, picks, out(longer.slice(1, size + 1)));
        expected.insert(expected.begin(), 7);
        expected.push_back(7);
        ASSERT_EQ(longer.to_vector(), expected) << size;
    }
}

TEST(Indexing, GatherOfIndicesThatAreMostlyPositive) {
    const Floats values = random_values<float>(1001, 1);
    Ints indices = random_indices(100003, values.size());
    for (std::size_t i = 0; i < indices.size(); ++i) {
        if (i % 101 != 0) indices[i] = static_cast<std::int32_t>(row_of(indices[i], values.size()));
    }
    const Array<float> x = upload(dev(), values);
    EXPECT_EQ(gather(x, upload(dev(), indices)).to_vector(), gathered(values, indices));
    indices[50] = 1001;
    EXPECT_TRUE(refuses([&] { gather(x, upload(dev(), indices)); }, {"index 1001 at position 50"}));
}

TEST(Indexing, SizesOfScatter) {
    for (const std::size_t size : sizes_up_to(1 << 17)) {
        Ints indices(size + 3);
        std::iota(indices.begin(), indices.end(), -2);
        std::shuffle(indices.begin(), indices.end(), std::mt19937(size));
        indices.resize(size);
        const Floats values = random_values<float>(size, 2);
        Floats expected(size + 3, 7);
        Array<float> target = upload(dev(), expected);
        for (std::size_t i = 0; i < size; ++i) expected[row_of(indices[i], size + 3)] = values[i];
        scatter(target, upload(dev(), indices), upload(dev(), values));
        ASSERT_EQ(target.to_vector(), expected) << size;
    }
}

/// The target lies within a longer array, whose other items must stay.
template <class T>
void expect_sums(std::size_t size, std::size_t length) {
    const Ints indices = random_indices(size, length);
    std::vector<T> values = random_values<T>(size, 3);
    if constexpr (std::is_floating_point_v<T>) {
        for (T& value : values) value = std::round(value * 8) / 8;  // so that the order does not matter
    }
    std::vector<T> expected(length + 2, 5);
    Array<T> all = upload(dev(), expected);
    for (std::size_t i = 0; i < size; ++i) expected[1 + row_of(indices[i], length)] += values[i];
    scatter_add(all.slice(1, length + 1), upload(dev(), indices), upload(dev(), values));
    ASSERT_EQ(all.to_vector(), expected) << size << " into " << length << " of " << dtype_of<T>().name();
}

TEST(Indexing, SizesOfScatterAdd) {
    for (const std::size_t size : sizes_up_to(1 << 17)) expect_sums<std::uint32_t>(size, 1 + size / 3);
}

TEST(Indexing, AddsOfEveryWidthAlsoIntoOnePlace) {
    for (const std::size_t length : {1, 13}) {
        expect_sums<std::uint8_t>(70001, length);
        expect_sums<std::int16_t>(70001, length);
        expect_sums<std::uint64_t>(70001, length);
        expect_sums<float>(70001, length);
        if (dev().info().has_double) expect_sums<double>(70001, length);
    }
    if (!keeps_subnormals()) return;
    Array<float> tiny = upload<float>(dev(), {0x1p-140F, 0x1p-140F});
    scatter_add(tiny, upload(dev(), {0, 1}), upload<float>(dev(), {0x1p-141F, 0}));
    EXPECT_EQ(tiny.to_vector(), (Floats{0x3p-141F, 0x1p-140F}));

    Array<bool> flags = upload<bool>(dev(), {false, true, false});
    scatter_add(flags, upload(dev(), {0, 0, 1, 2}), upload<bool>(dev(), {true, true, false, false}));
    EXPECT_EQ(flags.as<std::uint8_t>().to_vector(), (std::vector<std::uint8_t>{1, 1, 0}));
}

TEST(Indexing, AddsToTheLastByteOfAnAdoptedBuffer) {
    cl_mem buffer = clCreateBuffer(opencl::context(dev()), CL_MEM_READ_WRITE, 5, nullptr, nullptr);
    const View<std::uint8_t> bytes = opencl::adopt<std::uint8_t>(dev(), buffer, 5);
    clReleaseMemObject(buffer);
    bytes.assign(0);
    scatter_add(bytes, upload(dev(), {4, 4, 0}), upload<std::uint8_t>(dev(), {200, 100, 1}));
    EXPECT_EQ(bytes.to_vector(), (std::vector<std::uint8_t>{1, 0, 0, 0, 44}));
}

TEST(Indexing, RowsAndStructs) {
    for (const auto& [width, count] : {std::pair(3, 30001), {4, 100}, {12, 1}, {100001, 3}}) {
        const Floats values = random_values<float>(std::size_t{5} * width, 4);
        const Ints indices = random_indices(count, 5);
        const Array<float> rows =
            gather(upload(dev(), values, {5, width}), upload(dev(), indices, {1, count}));
        EXPECT_EQ(rows.shape(), Shape(1, count, width));
        EXPECT_EQ(rows.to_vector(), gathered(values, indices, width)) << width;
    }
    const Ints indices = random_indices(300, 9);
    const auto odd = random_structs<3>(9);
    const auto large = random_structs<4800>(9);
    EXPECT_EQ(gather(upload(dev(), odd), upload(dev(), indices)).to_vector(), gathered(odd, indices));
    EXPECT_EQ(gather(upload(dev(), large), upload(dev(), indices)).to_vector(), gathered(large, indices));
}

/// Indices into `length` rows, with each kind of repeat that some kernel treats apart.
std::vector<Ints> repeating_indices(std::size_t count, std::size_t length) {
    Ints ascending(count);
    for (std::size_t i = 0; i < count; ++i) ascending[i] = static_cast<std::int32_t>(i * length / count);
    Ints shuffled = ascending;
    std::shuffle(shuffled.begin(), shuffled.end(), std::mt19937(count));
    Ints far_apart = shuffled;
    far_apart.back() = far_apart.front() - static_cast<std::int32_t>(length);
    Ints side_by_side = ascending;
    side_by_side[count / 32 * 16] = side_by_side[std::max<std::size_t>(count / 32 * 16, 1) - 1];
    Ints wrapped = ascending;  // it ascends, but not as rows
    wrapped.front() = wrapped.back() - static_cast<std::int32_t>(length);
    Ints periodic(count);
    for (std::size_t i = 0; i < count; ++i) periodic[i] = static_cast<std::int32_t>(i % 3 * (length - 1) / 2);
    return {random_indices(count, length),
            ascending,
            shuffled,
            far_apart,
            side_by_side,
            wrapped,
            periodic,
            Ints(count, -1)};
}

/// From many indices for a row to many rows for an index, and from one group to many.
constexpr std::pair<std::size_t, std::size_t> counts_and_lengths[] = {
    {2, 1},         {33, 5},     {1024, 1024},   {1025, 50000},
    {1500, 200001}, {70001, 67}, {70001, 70001}, {70001, 600001}};

/// Calls `check` with each set of indices, the target's length, and the items in a row.
void for_each_repeat(auto check) {
    for (const auto& [count, length] : counts_and_lengths) {
        for (const Ints& indices : repeating_indices(count, length)) {
            for (const std::size_t width : {1, 3}) {
                SCOPED_TRACE(testing::Message() << count << " into " << length << " x " << width);
                check(indices, length, width);
                if (testing::Test::HasFailure()) return;
            }
        }
    }
}

TEST(Indexing, RepeatsKeepTheLastValue) {
    for_each_repeat([](const Ints& indices, std::size_t length, std::size_t width) {
        Ints values(indices.size() * width);
        std::iota(values.begin(), values.end(), 0);
        Ints expected(length * width, -1);
        Array<std::int32_t> target = upload(dev(), expected, {length, width});
        for (std::size_t i = 0; i < indices.size(); ++i)
            std::copy_n(&values[i * width], width, &expected[row_of(indices[i], length) * width]);
        scatter(target, upload(dev(), indices), upload(dev(), values, {indices.size(), width}));
        EXPECT_TRUE(target.to_vector() == expected);
    });
}

TEST(Indexing, RepeatsOfFloatsAddInAFixedOrder) {
    for_each_repeat([](const Ints& indices, std::size_t length, std::size_t width) {
        const Floats values = random_values<float>(indices.size() * width, 6);
        const Floats before = random_values<float>(length * width, 7);
        const auto add = [&] {
            Array<float> target = upload(dev(), before, {length, width});
            scatter_add(target, upload(dev(), indices), upload(dev(), values, {indices.size(), width}));
            return target.to_vector();
        };
        const Floats sums = add();
        EXPECT_TRUE(add() == sums);

        Floats in_order = before;
        std::vector<double> exact(before.begin(), before.end());
        Ints terms(length);
        for (std::size_t i = 0; i < values.size(); ++i) {
            const std::size_t row = row_of(indices[i / width], length);
            in_order[row * width + i % width] += values[i];
            exact[row * width + i % width] += values[i];
            terms[row] += i % width == 0 ? 1 : 0;
        }
        for (std::size_t i = 0; i < sums.size(); ++i) {
            if (sums[i] == in_order[i]) continue;
            ASSERT_GT(terms[i / width], 32) << i;
            ASSERT_NEAR(sums[i], exact[i], 1e-3) << i;
        }
    });
}

TEST(Indexing, RepeatsInRowsWithGapsAndOfZeros) {
    const std::int32_t count = 70001;
    const Expr<std::int32_t> positions = iota<std::int32_t>(dev(), count);
    Array<float> columns = zeros<float>(dev(), {2, 3});
    scatter(columns.transpose(), positions % 3, iota<float>(dev(), {count, 2}));
    EXPECT_EQ(columns.to_vector(), (Floats{139998, 140000, 139996, 139999, 140001, 139997}));
    scatter_add(columns.transpose(), positions % 2, upload<float>(dev(), {1, -2}));
    EXPECT_EQ(columns.to_vector(), (Floats{174999, 175000, 139996, 69997, 70001, 139997}));

    Array<float> zero = upload<float>(dev(), {-0.0F});
    scatter_add(zero, positions * 0, -0.0F);
    EXPECT_TRUE(std::signbit(zero.item()));
}

/// Where CLAVE_TESTING makes the largest array small, these indices go in several batches.
TEST(Indexing, RepeatsOfMoreIndicesThanAnArrayHolds) {
    const std::int32_t count = 1200001;
    const Expr<std::int32_t> positions = iota<std::int32_t>(dev(), count);
    Array<std::int32_t> last = zeros<std::int32_t>(dev(), 3);
    scatter(last, cast<std::int32_t>(positions / 500000), positions);
    EXPECT_EQ(last.to_vector(), (Ints{499999, 999999, 1200000}));
    Array<float> sums = zeros<float>(dev(), 3);
    scatter_add(sums, cast<std::int32_t>(positions / 500000), 1);
    EXPECT_TRUE(refuses([&] { scatter_add(sums, cast<std::int32_t>(positions / 400000), 1); },
                        {"index 3 at position 1200000"}));
    EXPECT_EQ(sums.to_vector(), (Floats{500000, 500000, 200001}));
}

struct Seven {
    std::uint8_t bytes[7];
};
CLAVE_STRUCT(Seven, bytes);

TEST(Indexing, RepeatsKeepTheLastComputedStruct) {
    const Function<Seven(int)> make(
        "Seven make(int i) { const uchar b = i >> 14; return (Seven){{b, b, b, b, b, b, b}}; }", "make");
    Array<Seven> target = zeros<Seven>(dev(), 16384);
    scatter(target, iota<int>(dev(), 1 << 17) % 16384, make(iota<int>(dev(), 1 << 17)));
    EXPECT_EQ(target.as<std::uint8_t>().to_vector(), std::vector<std::uint8_t>(sizeof(Seven) * 16384, 7));
}

TEST(Indexing, ViewsAndExpressions) {
    Array<std::int32_t> m = upload(dev(), {0, 1, 2, 3, 4, 5}, {2, 3});
    const Array<std::uint8_t> picks = upload<std::uint8_t>(dev(), {1, 9, 0});
    EXPECT_EQ(gather(m.transpose() * 10, picks.slice(0, 3, 2) + 1).to_vector(), (Ints{20, 50, 10, 40}));

    scatter(m.transpose(), upload(dev(), {2, 0}), upload<std::int8_t>(dev(), {7, 8}));
    EXPECT_EQ(m.to_vector(), (Ints{7, 1, 7, 8, 4, 8}));
    scatter_add(m.transpose(), upload(dev(), {1, 1, -1}), 100);
    EXPECT_EQ(m.to_vector(), (Ints{7, 201, 107, 8, 204, 108}));
}

TEST(Indexing, AnOutputMayOverlapAnInput) {
    const std::size_t size = 100000;
    Ints order(size);
    std::iota(order.begin(), order.end(), 0);
    std::shuffle(order.begin(), order.end(), std::mt19937(size));
    Array<std::int32_t> x = upload(dev(), order);
    gather(x, x, out(x));
    EXPECT_EQ(x.to_vector(), gathered(order, order));

    x.copy_from(order);
    scatter(x, x, x);
    std::sort(order.begin(), order.end());
    EXPECT_EQ(x.to_vector(), order);
}

TEST(Indexing, ABadIndexIsNamedAndChangesNothing) {
    const Floats before = random_values<float>(10, 5);
    Array<float> x = upload(dev(), before);
    for (const std::size_t size : {40, 200001}) {
        Array<float> y = upload(dev(), Floats(size, 7));
        for (const auto& [position, bad] : {std::pair(size - 1, 10), {17, -11}, {0, INT32_MIN}}) {
            Ints indices = random_indices(size, 10);
            indices.back() = INT32_MAX;
            indices[position] = bad;
            const Array<std::int32_t> picks = upload(dev(), indices);
            const std::string cause = "index " + std::to_string(bad) + " at position " +
                                      std::to_string(position) + " is out of range for length 10";
            EXPECT_TRUE(refuses([&] { gather(x, picks); }, {"gather: ", cause}));
            EXPECT_TRUE(refuses([&] { gather(x, picks, out(y)); }, {cause}));
            EXPECT_TRUE(refuses([&] { scatter(x, picks, y); }, {"scatter: ", cause}));
            EXPECT_TRUE(refuses([&] { scatter_add(x, picks, y); }, {"scatter_add: ", cause}));
        }
        EXPECT_EQ(x.to_vector(), before);
        EXPECT_EQ(y.to_vector(), Floats(size, 7));
    }
    const Array<std::uint64_t> huge = upload<std::uint64_t>(dev(), {1, UINT64_MAX});
    EXPECT_TRUE(refuses([&] { gather(x, huge); }, {"index 18446744073709551615 at position 1"}));
    EXPECT_TRUE(refuses([&] { gather(x.slice(0, 0), huge); }, {"index 1 at position 0", "length 0"}));
}

TEST(Indexing, RefusesWhatItCannotMean) {
    Array<float> x = upload<float>(dev(), {1, 2, 3});
    Array<std::int32_t> picks = upload(dev(), {0, 1});
    EXPECT_TRUE(refuses([&] { gather(x, x); }, {"integers, not float32"}));
    EXPECT_TRUE(refuses([&] { gather(x, x > 1); }, {"bool", "compress"}));
    EXPECT_TRUE(refuses([&] { gather(x.slice(0, 1).reshape({}), picks); }, {"shape ()"}));
    EXPECT_TRUE(refuses([&] { gather(x, picks, out(x)); }, {"(2,)", "(3,)"}));
    EXPECT_TRUE(refuses([&] { scatter(x, picks, x); }, {"(3,)", "broadcast", "(2,)"}));
    EXPECT_TRUE(refuses([&] { scatter(picks, picks, x); }, {"float32", "int32", "cast"}));
    EXPECT_TRUE(refuses([&] { scatter(picks, picks, 2.5); }, {"2.5", "int32"}));
    EXPECT_TRUE(refuses([&] { scatter(std::as_const(x), picks, 1); }, {"const"}));
    EXPECT_TRUE(refuses([&] { scatter_add(x.as<Bytes<4>>(), picks, 1); }, {"not numbers"}));
    EXPECT_TRUE(refuses([&] { searchsorted(x.reshape({1, 3}), x); }, {"vector", "(1, 3)"}));

    const std::vector<float> old_items = x.to_vector();
    const Expr<float> before = x;
    scatter(x, picks, x.slice(0, 2) + 100);
    EXPECT_EQ(before.to_vector(), old_items);
    if (const Device other = other_device()) {
        EXPECT_TRUE(refuses([&] { gather(x, upload(other, {0})); }, {"different devices"}));
    }
}

TEST(Indexing, FusedOperandsTakeNoMemory) {
    const std::int32_t size = 1 << 20;
    Array<std::int32_t> y = Array<std::int32_t>::uninitialized(dev(), size);
    const Expr<std::int32_t> positions = iota<std::int32_t>(dev(), size);
    dev().trim_memory();
    gather(3 * positions, size - 1 - positions, out(y));
    EXPECT_LT(dev().memory_use().cached, size * sizeof(std::int32_t) / 50);
    EXPECT_EQ(y.at(1), 3 * (size - 2));
}

/// `long double` holds every value of both types.
template <class K, class V>
void expect_places(const std::vector<K>& sorted, const std::vector<V>& values) {
    const auto less = [](long double a, long double b) { return a < b || (std::isnan(b) && !std::isnan(a)); };
    Longs left;
    Longs right;
    for (const V value : values) {
        left.push_back(std::lower_bound(sorted.begin(), sorted.end(), value, less) - sorted.begin());
        right.push_back(std::upper_bound(sorted.begin(), sorted.end(), value, less) - sorted.begin());
    }
    const Array<K> keys = upload(dev(), sorted);
    const Array<V> wanted = upload(dev(), values);
    Array<std::int64_t> places = searchsorted(keys, wanted);
    ASSERT_EQ(places.to_vector(), left) << values.size() << " in " << sorted.size();
    searchsorted(keys, wanted, Side::right, out(places));
    ASSERT_EQ(places.to_vector(), right) << values.size() << " in " << sorted.size();
}

TEST(Indexing, SizesOfSearchsorted) {
    const auto coarse = [](std::size_t size) {
        Floats values = random_values<float>(size, size);
        for (float& value : values) value = std::round(value * 500);
        return values;
    };
    const auto sorted = [](Floats values) {
        std::sort(values.begin(), values.end());
        return values;
    };
    for (const std::size_t size : sizes_up_to(1 << 15)) {
        expect_places(sorted(coarse(size)), coarse(100));
        expect_places(sorted(coarse(777)), coarse(size));
    }
}

TEST(Indexing, SearchsortedOrdersAnyTwoNumbersExactly) {
    const Floats floats{-INFINITY, -0x1p63F, -2.5, 0.0F, -0.0F, 0.5, 0x1p24F, 0x1p63F, INFINITY, NAN, -NAN};
    const Longs longs{INT64_MIN, INT64_MIN + 1, -3, -2, 0, 0, 1, 1 << 24, (1 << 24) + 1, INT64_MAX};
    expect_places(floats, floats);
    expect_places(floats, longs);
    expect_places(longs, floats);
    expect_places(std::vector<std::uint64_t>{0, 1, INT64_MAX, UINT64_MAX}, longs);

    const Array<std::int64_t> keys = upload(dev(), longs);
    EXPECT_EQ(searchsorted(keys, -2.5).item(), 3);
    EXPECT_EQ(searchsorted(keys, 16777216.5).item(), 8);
}

}  // namespace
}  // namespace clave::test
