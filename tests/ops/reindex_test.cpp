// The typed forms. tests/python compares the operations themselves with NumPy.

#include "support/support.hpp"

#include <clave/compile.hpp>

#include <thread>

namespace clave::test {
namespace {

using Ints = std::vector<int>;

TEST(Reindex, TypedFormsKeepTheItemType) {
    const Array<int> a = upload(dev(), Ints{1, 2, 3, 4}, {2, 2});
    static_assert(std::is_same_v<decltype(roll(a * 2, 1)), Expr<int>>);
    EXPECT_EQ(flip(a, Axis{1}).to_vector(), (Ints{2, 1, 4, 3}));
    EXPECT_EQ(broadcast_to(a.slice(0, 1), {2, 2}).to_vector(), (Ints{1, 2, 1, 2}));
    EXPECT_EQ(roll(a, 1).to_vector(), (Ints{4, 1, 2, 3}));
    EXPECT_EQ(roll(a, {1, 1}, Axes{0, 1}).to_vector(), (Ints{4, 3, 2, 1}));
    EXPECT_EQ(pad(a, {{0, 0}, {1, 0}}, 7).to_vector(), (Ints{7, 1, 2, 7, 3, 4}));
    EXPECT_EQ(pad(a, {0, 1}, PadMode::wrap).to_vector(), (Ints{1, 2, 1, 3, 4, 3, 1, 2, 1}));
    EXPECT_EQ(pad(a, 1).shape(), Shape(4, 4));
    EXPECT_EQ(concat(a, -a, Axis{1}).to_vector(), (Ints{1, 2, -1, -2, 3, 4, -3, -4}));
    EXPECT_EQ(stack(std::vector{a.view(), a.transpose()}).to_vector(), (Ints{1, 2, 3, 4, 1, 3, 2, 4}));
    EXPECT_EQ(tile(a.slice(1, 2), 2).to_vector(), (Ints{3, 4, 3, 4}));
    EXPECT_EQ(repeat(a, 2, Axis{0}).to_vector(), (Ints{1, 2, 1, 2, 3, 4, 3, 4}));
    EXPECT_EQ((tril(a) + triu(a, 1) * 10).to_vector(), (Ints{1, 20, 3, 4}));
    EXPECT_EQ(take(a, upload(dev(), Ints{-1, 0}), Axis{1}).to_vector(), (Ints{2, 1, 4, 3}));
}

TEST(Reindex, AnArrayTakesItsOwnItemsInOtherPlaces) {
    Array<int> a = iota<int>(dev(), 5);
    a = roll(a, 2);
    put(a, upload(dev(), Ints{0, 4, 0}), flip(a));
    EXPECT_EQ(a.to_vector(), (Ints{0, 4, 0, 1, 1}));
    a = concat(a, a, a, a, a).slice(4, 7);
    EXPECT_EQ(a.to_vector(), (Ints{1, 0, 4}));
}

TEST(Reindex, ABadIndexReachesItsThreadOnce) {
    const Array<int> a = iota<int>(dev(), 5);
    const auto pick = compile([&](const Array<int>& ids) { return take(a, ids); });
    const Array<int> good = upload(dev(), Ints{1, 2});
    const Array<int> bad = upload(dev(), Ints{1, 5});
    pick(good);
    std::thread([&] {
        pick(bad);
        EXPECT_TRUE(refuses([&] { dev().finish(); }, {"take: index 5", "length 5"}));
        EXPECT_EQ(pick(good).to_vector(), (Ints{1, 2}));
    }).join();
    EXPECT_EQ(pick(good).to_vector(), (Ints{1, 2}));

    const Array<int> unread = take(a, bad);
    std::thread([&] { EXPECT_THROW(unread.to_vector(), SubscriptError); }).join();
    EXPECT_THROW(dev().finish(), SubscriptError);
    dev().finish();
}

}  // namespace
}  // namespace clave::test
