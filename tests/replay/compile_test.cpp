#include <clave/compile.hpp>

#include "support/support.hpp"

#include <algorithm>

namespace clave::test {
namespace {

constexpr int replayed_count = 1031;

std::vector<int> small_ints(std::uint64_t seed) {
    std::vector<int> values = random_values<int>(replayed_count, seed);
    for (int& value : values) value %= 1000;
    return values;
}

std::vector<int> each_item(const auto& item) { return tabulate<int>(replayed_count, item); }

TEST(Compile, ResultsAreComputedTogetherAndStayApart) {
    int traces = 0;
    const auto f = compile([&](const Array<int>& x, const std::vector<View<const int>>& terms, int repeats) {
        ++traces;
        Expr<int> total = x;
        for (int i = 0; i < repeats; ++i) total = total + terms[0] * terms[1];
        return std::tuple{total, total - x, repeats};
    });
    const std::vector<int> b = small_ints(9);
    const Array<int> y = upload(dev(), b);
    std::vector<std::pair<Array<int>, std::vector<int>>> kept;
    for (int seed = 0; seed < 6; ++seed) {
        const std::vector<int> a = small_ints(seed);
        const Array<int> x = upload(dev(), a);
        const auto call = [&] {
            auto [total, added, repeats] = f(x, std::vector{x.view(), y.view()}, 1 + seed % 2);
            kept.emplace_back(std::move(total),
                              each_item([&, n = repeats](int i) { return a[i] + n * a[i] * b[i]; }));
            kept.emplace_back(std::move(added),
                              each_item([&](int i) { return (1 + seed % 2) * a[i] * b[i]; }));
        };
        EXPECT_EQ(launches_in(call), 1U);
    }
    for (const auto& [got, wanted] : kept) EXPECT_EQ(got.to_vector(), wanted);
    EXPECT_EQ(traces, 2);
}

TEST(Compile, ASeedMayBeAVariable) {
    int traces = 0;
    const auto draw = compile([&](Variable<std::uint64_t> seed) {
        ++traces;
        return random_uniform<int>(dev(), 67, seed + 1);
    });
    for (std::uint64_t seed = 0; seed < 3; ++seed)
        EXPECT_EQ(draw(Variable(seed)).to_vector(), random_uniform<int>(dev(), 67, seed + 1).to_vector());
    EXPECT_EQ(traces, 1);
}

TEST(Compile, VariablesWritesAndKernels) {
    const Kernel add =
        dev().build("kernel void add(global int* a, long n) { a[get_global_id(0)] += n; }").kernel("add");
    int traces = 0;
    const auto step = compile([&](Array<int>& x, Array<int>& y, Variable<int> n) {
        ++traces;
        x += y * (2 * n + 1);
        add(x.size() - 3, x.slice(3, x.size()), -n);
        y = x - y;
    });
    std::vector<int> a = small_ints(1);
    std::vector<int> b = small_ints(2);
    Array<int> x = upload(dev(), a);
    Array<int> y = upload(dev(), b);
    for (const int n : {3, 0, -2}) {
        const Expr<int> older = x + y;
        const std::vector<int> then = each_item([&](int i) { return a[i] + b[i]; });
        step(x, y, Variable(n));
        a = each_item([&](int i) { return a[i] + b[i] * (2 * n + 1) - (i >= 3 ? n : 0); });
        b = each_item([&](int i) { return a[i] - b[i]; });
        EXPECT_EQ(x.to_vector(), a);
        EXPECT_EQ(y.to_vector(), b);
        EXPECT_EQ(older.to_vector(), then);
    }
    EXPECT_EQ(traces, 1);

    const auto head =
        compile([](View<const int> items, Variable<int> n) { return items.slice(0, n.value()); });
    for (const int n : {3, 5})
        EXPECT_EQ(head(x, Variable(n)).to_vector(), std::vector(a.begin(), a.begin() + n));
}

TEST(Compile, CapturedArraysMayBeWrittenMovedOrGiven) {
    const std::vector<int> a = small_ints(1);
    const std::vector<int> b = small_ints(2);
    Array<int> own = upload(dev(), a);
    Array<int> other = upload(dev(), b);
    const auto inner = compile([](const Array<int>& x, const Array<int>& y) { return x - y; });
    const auto f = compile([&](const Array<int>& x) { return inner(x, own); });
    EXPECT_EQ(f(own).to_vector(), each_item([](int) { return 0; }));
    EXPECT_EQ(f(other).to_vector(), each_item([&](int i) { return b[i] - a[i]; }));
    own += 1;
    EXPECT_EQ(f(other).to_vector(), each_item([&](int i) { return b[i] - a[i] - 1; }));
    std::swap(own, other);
    EXPECT_EQ(f(other + 0).to_vector(), each_item([&](int i) { return a[i] + 1 - b[i]; }));
}

TEST(Compile, SortsFollowTheirKeys) {
    const auto f = compile([](const Array<int>& x) { return gather(x, argsort(x)); });
    for (int seed = 0; seed < 3; ++seed) {
        std::vector<int> a = seed == 0 ? each_item([](int i) { return i; }) : small_ints(seed);
        const Array<int> got = f(upload(dev(), a));
        std::ranges::sort(a);
        EXPECT_EQ(got.to_vector(), a);
    }
}

TEST(Compile, RefusesWhatItCannotReplay) {
    const Array<int> x = upload(dev(), small_ints(1));
    const Expr<int> built = x + 1;
    Array<int> left;
    EXPECT_TRUE(
        refuses([&] { compile([](const Array<int>& a) { return a + a.at(0); })(x); }, {"on the host"}));
    EXPECT_TRUE(
        refuses([&] { compile([&](const Array<int>& a) { return a + built; })(x); }, {"built before"}));
    const auto leave = compile([&](const Array<int>& a) { left = (a + 1).eval(); });
    leave(x);
    EXPECT_TRUE(refuses([&] { leave(x); }, {"outside itself"}));
    EXPECT_EQ(left.to_vector(), built.to_vector());
}

TEST(Compile, ThreadsShareAFunction) {
    const Array<int> shared = upload(dev(), small_ints(0));
    const auto f = compile([&](const Array<int>& x, Variable<int> n) { return x * n + shared; });
    const std::vector<int> b = shared.to_vector();
    on_threads(4, [&](int thread) {
        const std::vector<int> a = small_ints(thread + 1);
        const Array<int> x = upload(dev(), a);
        for (int n = 0; n < 20; ++n)
            EXPECT_EQ(f(x, Variable(n)).to_vector(), each_item([&](int i) { return a[i] * n + b[i]; }));
    });
}

}  // namespace
}  // namespace clave::test
