#include "support/support.hpp"
#include "support/tiles.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <numeric>

namespace clave::test {
namespace {

using Words32 = std::vector<std::uint32_t>;
using Positions = std::vector<std::int64_t>;

template <class T>
Positions host_argsort(const std::vector<T>& keys, Order order) {
    Positions positions(keys.size());
    std::iota(positions.begin(), positions.end(), 0);
    std::ranges::stable_sort(positions, [&](std::int64_t i, std::int64_t j) {
        if (std::isnan(keys[i]) || std::isnan(keys[j])) return !std::isnan(keys[i]);
        return order == Order::ascending ? keys[i] < keys[j] : keys[j] < keys[i];
    });
    return positions;
}

/// A sort's tiles are any multiple of a group.
std::vector<std::size_t> sizes() {
    std::vector<std::size_t> all = tile_edges(1 << 17);
    for (std::size_t size = 256; size <= 8192; size += 256) all.insert(all.end(), {size, size + 1});
    return all;
}

TEST(Sort, SizesOfKeysAgainstTheStandardLibrary) {
    for (const std::size_t size : sizes()) {
        Words32 keys = random_values<std::uint32_t>(size + 5, size);
        Array<std::uint32_t> array = upload(dev(), keys);
        sort(array.slice(3, 3 + size));
        std::sort(keys.begin() + 3, keys.end() - 2);
        EXPECT_TRUE(array.to_vector() == keys) << size;
    }
}

TEST(Sort, SizesOfPairsAreStable) {
    for (const std::size_t size : sizes()) {
        auto keys = random_values<std::int32_t>(size, size);
        for (std::int32_t& key : keys) key &= static_cast<std::int32_t>(0x83000301);
        const Order order = size % 2 == 0 ? Order::ascending : Order::descending;
        EXPECT_TRUE(argsort(upload(dev(), keys), order).to_vector() == host_argsort(keys, order)) << size;
    }
}

/// Keys of any bits, with many ties; their bits must survive.
template <class T, class V>
void check_types() {
    constexpr std::size_t size = 70001;
    const auto bits = random_values<std::uint64_t>(size, sizeof(T));
    std::vector<T> keys(size);
    for (std::size_t i = 0; i < size; ++i) std::memcpy(&keys[i], &bits[bits[i] % 9000], sizeof(T));
    if constexpr (std::is_floating_point_v<T>) {
        const T special[] = {0, -0.0, INFINITY, -INFINITY, NAN, -NAN, std::numeric_limits<T>::denorm_min()};
        for (std::size_t i = 0; i < size; i += 11) keys[i] = special[i % 7];
    }
    const auto values = random_values<V>(size + 1, 7);
    for (const Order order : {Order::ascending, Order::descending}) {
        Array<T> device_keys = upload(dev(), keys);
        Array<V> device_values = upload(dev(), values);
        sort_by_key(device_keys, device_values.slice(1, size + 1), order);
        std::vector<T> sorted;
        std::vector<V> moved{values[0]};
        for (const std::int64_t i : host_argsort(keys, order)) {
            sorted.push_back(keys[i]);
            moved.push_back(values[i + 1]);
        }
        EXPECT_TRUE(std::ranges::equal(std::as_bytes(std::span(sorted)),
                                       device_keys.template as<std::byte>().to_vector()));
        EXPECT_TRUE(device_values.to_vector() == moved);
    }
}

TEST(Sort, BytesWithLongs) { check_types<std::int8_t, std::uint64_t>(); }
TEST(Sort, ShortsWithBytes) { check_types<std::uint16_t, std::uint8_t>(); }
TEST(Sort, LongsWithShorts) { check_types<std::int64_t, std::int16_t>(); }
TEST(Sort, FloatsWithInts) { check_types<float, std::int32_t>(); }
TEST(Sort, DoublesWithLongs) { check_types<double, std::int64_t>(); }

TEST(Sort, DigitsThatNeverVaryAreSkipped) {
    for (const std::uint32_t mask : {0U, 0xFF00U, 0xFF00FF00U, 0xFFFFFFU}) {
        Words32 keys = random_values<std::uint32_t>(200001, mask);
        for (std::uint32_t& key : keys) key = (key & mask) | (0x12345678 & ~mask);
        Array<std::uint32_t> array = upload(dev(), keys);
        sort(array);
        std::ranges::sort(keys);
        EXPECT_TRUE(array.to_vector() == keys) << mask;
    }
}

TEST(Sort, NanIsLastAndZerosAreEqual) {
    for (const std::size_t size : {4, 256}) {
        std::vector<float> keys;
        while (keys.size() < size) keys.insert(keys.end(), {3, NAN, 1, 2});
        EXPECT_EQ(argsort(upload(dev(), keys)).to_vector(), host_argsort(keys, Order::ascending));
        Array<float> array = upload(dev(), keys);
        sort(array);
        for (std::size_t i = 0; const float key : array.to_vector()) {
            const std::size_t quarter = 4 * i++ / size;
            EXPECT_TRUE(quarter == 3 ? std::isnan(key) : key == static_cast<float>(quarter + 1)) << key;
        }
    }
    Array<float> signed_zeros = upload<float>(dev(), {0.0F, -0.0F, 0.0F});
    Array<int> values = upload<int>(dev(), {0, 1, 2});
    sort_by_key(signed_zeros, values);
    EXPECT_EQ(values.to_vector(), (std::vector{0, 1, 2}));
    EXPECT_EQ(argsort(upload<float>(dev(), {0.0F, -0.0F, 0.0F})).to_vector(), (Positions{0, 1, 2}));
}

TEST(Sort, DescendingIsStable) {
    Array<int> keys = iota<int>(dev(), 64) % 2;
    Array<int> values = iota<int>(dev(), 64);
    sort_by_key(keys, values, Order::descending);
    for (int i = 0; const int value : values.to_vector()) {
        EXPECT_EQ(value, i < 32 ? 2 * i + 1 : 2 * (i - 32));
        ++i;
    }
    EXPECT_EQ(argsort(upload<bool>(dev(), {true, false, true}), Order::descending).to_vector(),
              (Positions{0, 2, 1}));
}

TEST(Sort, StructValuesAndColumnsOfOneTable) {
    using Triple = std::array<int, 3>;
    Array<int> keys = upload<int>(dev(), {2, -1, 0});
    Array<Triple> triples = upload<Triple>(dev(), {{1, 2, 3}, {4, 5, 6}, {7, 8, 9}});
    sort_by_key(keys, triples);
    EXPECT_EQ(triples.to_vector(), (std::vector<Triple>{{4, 5, 6}, {7, 8, 9}, {1, 2, 3}}));
    EXPECT_EQ(keys.to_vector(), (std::vector{-1, 0, 2}));

    const View<int> table = triples.as<int>();
    sort_by_key(table.slice(0, 9, 3), table.slice(2, 9, 3));
    EXPECT_EQ(table.to_vector(), (std::vector{1, 5, 3, 4, 8, 6, 7, 2, 9}));
}

TEST(Sort, MistakesAreNamed) {
    Array<int> array = iota<int>(dev(), 6);
    Array<std::int64_t> positions = zeros<std::int64_t>(dev(), 5);
    EXPECT_TRUE(refuses([&] { sort(array.reshape({2, 3})); }, {"(2, 3)", "rank 1"}));
    EXPECT_TRUE(refuses([&] { sort(std::as_const(array)); }, {"const"}));
    EXPECT_TRUE(refuses([&] { sort(array.as<int2>()); }, {"no order", "comparison"}));
    EXPECT_TRUE(refuses([&] { sort_by_key(array, positions); }, {"6 keys", "5 values"}));
    EXPECT_TRUE(refuses([&] { sort_by_key(array.slice(0, 4), array.slice(2, 6)); }, {"overlap"}));
    EXPECT_TRUE(refuses([&] { argsort(array, out(positions)); }, {"(6,)", "(5,)"}));
}

TEST(Sort, AnOlderExpressionKeepsItsOrder) {
    Array<int> array = upload(dev(), {3, 1, 2});
    const Expr<int> before = array + 1;
    sort(array);
    EXPECT_EQ(before.to_vector(), (std::vector{4, 2, 3}));
}

}  // namespace
}  // namespace clave::test
