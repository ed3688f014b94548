#include "support/support.hpp"

#include <array>
#include <numeric>

namespace clave::test {
namespace {

struct Particle {
    float x, y, z;
    friend bool operator==(const Particle&, const Particle&) = default;
};

static_assert(!std::is_copy_constructible_v<Array<int>> && !std::is_copy_assignable_v<Array<int>>);
static_assert(std::is_nothrow_move_constructible_v<Array<int>> &&
              std::is_nothrow_move_assignable_v<Array<int>>);

template <class T>
void expect_round_trip(const std::vector<T>& host) {
    Array<T> a(dev());
    for (const auto& item : host) a.push_back(item);
    EXPECT_TRUE(a.to_vector() == host);
    EXPECT_TRUE(a.clone().at(1) == host[1]);
    EXPECT_TRUE(a.slice(1, -1, -1).to_vector() == (std::vector<T>{host[1], host[0]}));
    EXPECT_TRUE(full<T>(dev(), 3, host[1]).to_vector() == std::vector<T>(3, host[1]));
    EXPECT_TRUE(zeros<T>(dev(), 2).to_vector() == std::vector<T>(2));
    a.slice(0, 1).assign(T(host[1]));
    EXPECT_TRUE(a.at(0) == host[1]);
}

TEST(Array, HoldsEveryKindOfElement) {
    expect_round_trip<bool>({false, true, true});
    expect_round_trip(random_values<std::int8_t>(77, 1));
    expect_round_trip(random_values<std::uint64_t>(77, 2));
    expect_round_trip<float3>({{1, 2, 3}, {4, 5, 6}});
    expect_round_trip<Particle>({{1, 2, 3}, {4, 5, 6}});
    expect_round_trip<std::array<char, 5001>>({{'a'}, {'b', 'c'}});
}

TEST(Array, UploadsAnyContiguousRange) {
    const int plain[] = {1, 2, 3, 4};
    const std::vector expected{1, 2, 3, 4};
    EXPECT_EQ(upload(dev(), plain).to_vector(), expected);
    EXPECT_EQ(upload(dev(), std::array{1, 2, 3, 4}).to_vector(), expected);
    EXPECT_EQ(upload<int>(dev(), std::span(expected)).to_vector(), expected);
    EXPECT_EQ(upload<int>(dev(), {1, 2, 3, 4}, {2, 2}).shape(), Shape(2, 2));
    EXPECT_TRUE(refuses([&] { upload(dev(), expected, {2, 3}); }, {"(2, 3)", "6 items", "has 4"}));
}

TEST(Array, UploadDoesNotRaceTheHost) {
    for (int round = 0; round < 100; ++round) {
        std::vector<int> host(1000, 0);
        const Array<int> a = upload(dev(), host);
        host.back() = 1;
        ASSERT_EQ(a.at(999), 0);
    }
}

TEST(Array, SizeZeroIsLegalEverywhere) {
    Array<float> a = upload(dev(), std::vector<float>());
    a = sin(a) * 2 + a;
    a.assign(1);
    a.shrink_to_fit();
    EXPECT_TRUE(a.empty() && a.clone().to_vector().empty() && a.map_write().empty() && a.slice(0, 0).empty());
    EXPECT_EQ(iota<int>(dev(), {3, 0}).eval().transpose().shape(), Shape(0, 3));
    EXPECT_TRUE(Array<float>().to_vector().empty() && Array<float>().clone().empty());
}

TEST(Array, RefusesBadIndices) {
    Array<int> a = iota<int>(dev(), 3);
    EXPECT_TRUE(refuses([&] { a.at(3); }, {"index 3", "3 items"}));
    EXPECT_TRUE(refuses([&] { a.set(-1, 0); }, {"index -1"}));
    EXPECT_TRUE(refuses([&] { a.item(); }, {"(3,)"}));
    EXPECT_EQ(full<int>(dev(), {}, 7).eval().item(), 7);
}

TEST(Array, GrowsLikeAVector) {
    std::mt19937 random(5);
    Array<int> a(dev());
    std::vector<int> host;
    std::vector<std::pair<View<const int>, std::vector<int>>> detached;
    for (int step = 0; step < 3000; ++step) {
        const std::size_t count = random() % 300;
        const auto action = random() % 30;
        if (action < 3) {
            a.resize(count);
            host.resize(count);
        } else if (action < 6) {
            a.reserve(count * 3);
            EXPECT_GE(a.capacity(), count * 3);
        } else if (action < 9) {
            a.shrink_to_fit();
            EXPECT_EQ(a.capacity(), host.size());
        } else if (action < 12) {
            ASSERT_EQ(a.to_vector(), host) << "at step " << step;
        } else if (action < 13) {
            a.clear();
            host.clear();
        } else if (action < 15) {
            detached.emplace_back(a.view(), host);
            a.push_back(host.emplace_back(-1));
        } else if (action < 17) {
            a = iota<int>(dev(), count);
            host.resize(count);
            std::iota(host.begin(), host.end(), 0);
        } else {
            for (std::size_t i = 0; i < count; ++i)
                a.push_back(host.emplace_back(static_cast<int>(random())));
        }
        ASSERT_EQ(a.size(), host.size());
        ASSERT_GE(a.capacity(), a.size());
    }
    for (const auto& [view, items] : detached) ASSERT_EQ(view.to_vector(), items);
}

TEST(Array, PushBackWaitsOnTheHostUntilItIsUsed) {
    const std::uint64_t before = dev().memory_use().in_use;
    Array<int> a(dev());
    for (int i = 0; i < 100000; ++i) a.push_back(i);
    EXPECT_EQ(dev().memory_use().in_use, before);
    EXPECT_EQ(a.at(99999), 99999);
    a.resize({2, 2});
    EXPECT_TRUE(refuses([&] { a.push_back(1); }, {"(2, 2)", "rank 1"}));
}

TEST(Array, MovesAndCrossesToRunTimeTypes) {
    Array<int> a = iota<int>(dev(), 4);
    AnyArray any = std::move(a).release();
    EXPECT_EQ(any.dtype(), ScalarType::int32);
    EXPECT_TRUE(refuses([&] { return Array<float>(std::move(any)); }, {"float32", "int32"}));
    const int extra = 9;
    any.push_back(&extra);
    a = Array<int>(std::move(any));
    EXPECT_EQ(a.to_vector(), (std::vector{0, 1, 2, 3, 9}));
}

}  // namespace
}  // namespace clave::test
