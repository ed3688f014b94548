// An expression has the values that its inputs had when it was built, and nothing is computed twice by
// surprise.

#include "support/support.hpp"

#include <clave/opencl.hpp>

#include <future>

namespace clave::test {
namespace {

std::uint64_t in_use() { return dev().memory_use().in_use; }

TEST(Laziness, KeepsItsInputsAlive) {
    const Expr<int> later = upload<int>(dev(), {1, 2}) * 2;
    const Array<int> reuser = upload<int>(dev(), {8, 9});
    EXPECT_EQ(later.to_vector(), (std::vector{2, 4}));
    EXPECT_EQ(later.to_vector(), (std::vector{2, 4}));
}

TEST(Laziness, NoKindOfWriteChangesAnOlderExpression) {
    using Floats = std::vector<float>;
    const Kernel touch = dev().build("kernel void k(global float* a) { a[0] = 5; }").kernel("k");
    const std::vector<std::function<void(Array<float>&)>> writes{
        [](auto& a) { a.set(0, 5); },
        [](auto& a) { a = a + 5; },
        [](auto& a) { a += 5; },
        [](auto& a) { a = full<float>(dev(), 1, 5); },
        [](auto& a) { a = full<float>(dev(), 100, 5); },
        [](auto& a) { a.slice(0, 1).assign(5); },
        [](auto& a) { a.map_write()[0] = 5; },
        [](auto& a) { a.copy_from(Floats(4, 5)); },
        [](auto& a) {
            a.clear();
            a.push_back(5);
        },
        [](auto& a) {
            a.resize(1);
            a.shrink_to_fit();
            a += 5;
        },
        [](auto& a) {
            matvec(full<float>(dev(), {4, 1}, 5), full<float>(dev(), 1, 1), out(a));
        },
        [](auto& a) { inclusive_scan(a + 5, out(a)); },
        [](auto& a) { sum(a.slice(2, 4), out(a.slice(0, 1))); },
        [](auto& a) { scatter(a, 0, 5); },
        [](auto& a) {
            const float five = 5;
            clEnqueueWriteBuffer(opencl::queue(dev()), opencl::buffer(a), CL_TRUE, 0, 4, &five, 0, nullptr,
                                 nullptr);
        },
        [&](auto& a) { touch(1, a); }};
    for (std::size_t i = 0; i < writes.size(); ++i) {
        // One that is smaller than its input, one as large, one larger, and the input itself.
        for (int kind = 0; kind < 4; ++kind) {
            Array<float> a = upload<float>(dev(), {0, 1, 2, 3});
            const Expr<float> early = kind == 0   ? sum(a.reshape({1, 4}), Axis{1})
                                      : kind == 1 ? a + a
                                      : kind == 2 ? (a + a.reshape({4, 1})).reshape(-1)
                                                  : Expr<float>(a);
            writes[i](a);
            EXPECT_EQ(a.at(0), 5) << i;
            const std::vector<Floats> expected{
                {6}, {0, 2, 4, 6}, {0, 1, 2, 3, 1, 2, 3, 4, 2, 3, 4, 5, 3, 4, 5, 6}, {0, 1, 2, 3}};
            EXPECT_EQ(early.to_vector(), expected[kind]) << i << ", " << kind;
        }
    }
}

TEST(Laziness, AnAssignedExpressionAndItsPartsKeepTheirValues) {
    Array<int> a = upload<int>(dev(), {1, 2});
    const Expr<int> part = a + a;
    const Expr<int> whole = part + part;
    a = whole;
    a.slice(0, 1).assign(whole.slice(1, 2));
    EXPECT_EQ(a.to_vector(), (std::vector{8, 8}));
    EXPECT_EQ(part.to_vector(), (std::vector{2, 4}));
    EXPECT_EQ(whole.to_vector(), (std::vector{4, 8}));
}

TEST(Laziness, AFailedAssignmentLosesNothing) {
    const Function<int(int)> broken("int broken(int x) { return y; }", "broken");
    Array<int> a = upload<int>(dev(), {1, 2});
    const Expr<int> early = a + a;
    const Expr<int> bad = broken(a);
    EXPECT_THROW(a = broken(a), BuildError);
    EXPECT_EQ(a.to_vector(), (std::vector{1, 2}));
    a.set(0, 7);  // the mistake in `bad` is not this write's
    EXPECT_EQ(early.to_vector(), (std::vector{2, 4}));
    EXPECT_THROW(bad.eval(), BuildError);
}

TEST(Laziness, AnArrayThatIsMappedForWritingIsNoInput) {
    Array<int> a = upload<int>(dev(), {1, 2});
    const auto mapping = a.map_write();
    EXPECT_TRUE(refuses([&] { return a + a; }, {"mapped for writing"}));
}

TEST(Laziness, AdoptingABufferAgainFindsItsReaders) {
    cl_mem buffer = clCreateBuffer(opencl::context(dev()), CL_MEM_READ_WRITE, 8, nullptr, nullptr);
    opencl::adopt<int>(dev(), buffer, 2).assign(1);
    const Expr<int> early = opencl::adopt<int>(dev(), buffer, 2) * 2;
    opencl::adopt<int>(dev(), buffer, 2).assign(5);
    EXPECT_EQ(early.to_vector(), (std::vector{2, 2}));
    clReleaseMemObject(buffer);
}

TEST(Laziness, WritesElsewhereInTheArrayCostNothing) {
    Array<int> a = zeros<int>(dev(), 1000);
    const Expr<int> early = a.slice(0, 2) + 1;
    const std::uint64_t before = in_use();
    for (int i = 2; i < 1000; ++i) a.set(i, 5);
    EXPECT_EQ(in_use(), before);
    EXPECT_EQ(early.to_vector(), (std::vector{1, 1}));
}

TEST(Laziness, ACrowdOfReadersKeepsItsValues) {
    Array<int> a = iota<int>(dev(), 2000);
    std::vector<Expr<int>> items;
    items.reserve(1000);
    for (int i = 0; i < 2000; i += 2) items.emplace_back(a.slice(i, i + 1));
    for (int i = 0; i < 2000; ++i) a.set(i, -1);
    for (int i = 0; i < 1000; ++i) ASSERT_EQ(items[i].item(), 2 * i);
}

TEST(Laziness, InPlaceAllocatesNothing) {
    Array<float> a = iota<float>(dev(), 100000);
    const Function<float(float)> half("float halve(float x) { return x / 2; }", "halve");
    dev().trim_memory();
    const std::uint64_t before = in_use();
    a = sin(a) * a + 1;
    a.slice(5, 90000) += half(where(a.slice(5, 90000) > 0, 1.0F, cast<float>(a.slice(5, 90000) < 0)));
    AnyView(a).assign(AnyExpr::call("add", {a, AnyExpr::call("negative", {a})}));
    EXPECT_EQ(in_use(), before);
    EXPECT_EQ(dev().memory_use().cached, 0U);
}

TEST(Laziness, SmallResultsDoNotKeepLargeInputs) {
    const std::vector<int> ones(1 << 20, 1);
    Array<int> rewritten = upload(dev(), ones, {1 << 18, 4});
    const std::uint64_t before = in_use();
    std::vector<Expr<std::int64_t>> sums;
    Expr<int> total = rewritten;
    for (int i = 0; i < 20; ++i) {
        sums.emplace_back(sum(upload(dev(), ones, {1 << 18, 4}), Axis{0}));
        sums.emplace_back(sum(rewritten, Axis{0}));
        total = total + upload(dev(), ones, {1 << 18, 4});
        rewritten += 1;
        ASSERT_LE(in_use() - before, 8 * ones.size() * sizeof(int));
    }
    for (int i = 0; i < 40; ++i) EXPECT_EQ(sums[i].at(3), (i % 2 == 0 ? 1 : i / 2 + 1) << 18);
    EXPECT_EQ(total.at(5), 21);
}

TEST(Laziness, HeavyWorkIsNotRepeated) {
    const Array<float> x = iota<float>(dev(), {30, 20});
    const auto runs_of = [](std::string_view name, const auto& use) {
        const Profile profile;
        for (int i = 0; i < 5; ++i) use();
        std::uint64_t count = 0;
        for (const Profile::Row& row : profile.rows())
            count +=
                row.kind == Profile::Kind::launch && row.name.find(name) != std::string::npos ? row.count : 0;
        return count;
    };
    const Expr<float> centred = x - max(x, Axis{1}, keepdims);
    EXPECT_EQ(runs_of("max", [&] { sum(centred); }), 1U);
    const Expr<float> scaled = max(x, Axis{1}) * 2;
    EXPECT_EQ(runs_of("max", [&] { (scaled + 1).eval(); }), 1U);
    const Expr<float> some = Expr<float>(max(x, Axis{1})).slice(0, 5);
    EXPECT_LE(runs_of("max", [&] { sum(some); }), 2U);
    const Expr<float> waves = sin(x);
    EXPECT_EQ(runs_of("sin", [&] { sum(waves); }), 2U);  // the first use takes no memory
}

TEST(Laziness, AReductionAlongAnAxisWorksAsAnArray) {
    const Array<int> x = iota<int>(dev(), {2, 3});
    std::optional<Pending<int>> held;
    EXPECT_EQ(launches_in([&] { held = max(x, Axis{1}); }), 0U);
    auto& peaks = *held;
    const Expr<int> early = peaks + 1;
    const auto copy = peaks;
    const View<int> last = peaks.slice(1, 2);
    dev().build("kernel void k(global int* a) { a[get_global_id(0)] *= 10; }").kernel("k")(2, peaks);
    last += 1;
    EXPECT_EQ(peaks.to_vector(), (std::vector{20, 51}));
    peaks.push_back(7);
    sort(peaks);
    Array<int>& plain = peaks;
    EXPECT_EQ(plain.to_vector(), (std::vector{7, 20, 51}));
    peaks = x.view();
    EXPECT_EQ(peaks.shape(), x.shape());
    EXPECT_EQ(early.to_vector(), (std::vector{3, 6}));
    EXPECT_EQ(copy.eval().to_vector(), (std::vector{2, 5}));

    EXPECT_EQ(launches_in([&] { const Array<int> queued = max(x, Axis{1}); }), 1U);
    EXPECT_EQ(launches_in([&] { const Array deduced = max(x, Axis{1}) * 2; }), 1U);
}

TEST(Laziness, ComputeSharesAKernelAndExplainSaysSo) {
    const Array<float> x = iota<float>(dev(), 1001);
    const Expr<float> shared = x * x;
    const Expr<float> more = shared + 1;
    const Expr<bool> large = shared > 4;
    std::string plan;
    EXPECT_EQ(launches_in([&] { plan = explain(more, large); }), 0U);
    EXPECT_EQ(plan,
              "kernel 1: multiply, add, greater\n  reads  input 1: float32 (1001,)\n"
              "  writes result 1: float32 (1001,)\n  writes result 2: bool (1001,)\n");
    EXPECT_EQ(launches_in([&] {
                  const auto [a, b] = compute(more, large);
                  EXPECT_EQ(a.to_vector(), tabulate<float>(1001, [](int i) { return i * i + 1; }));
                  EXPECT_EQ(b.to_vector(), tabulate<bool>(1001, [](int i) { return i > 2; }));
              }),
              1U);
    auto [first, second, third] = compute(shared, shared, x);
    first += 1;
    third += 1;
    EXPECT_EQ(std::tuple(first.at(3), second.at(3), third.at(3), shared.at(3), x.at(3)),
              std::tuple(10, 9, 4, 9, 3));
}

TEST(Laziness, ThreadsWriteTheirOwnSlices) {
    Array<int> a = zeros<int>(dev(), 800);
    on_threads(8, [&a](int t) {
        const View<int> own = a.slice(100 * t, 100 * t + 100);
        const Expr<int> early = own + t;
        for (int round = 0; round < 300; ++round) own += t;
        EXPECT_EQ(std::pair(early.at(99), own.at(99)), std::pair(t, 300 * t));
    });
}

TEST(Laziness, OtherThreadsNeverSeeALaterWrite) {
    for (int round = 0; round < 300; ++round) {
        Array<int> a = full<int>(dev(), {4, 64}, 1);
        const Expr<int> early = a + a;
        const Expr<std::int64_t> sums = sum(early, Axis{1});
        auto total = std::async(std::launch::async, [&] { return sum(early); });
        auto row = std::async(std::launch::async, [&] { return sums.at(2); });
        round % 2 == 0 ? a += 1 : a.slice(2, 3) += 1;
        ASSERT_EQ(std::pair(total.get(), row.get()), (std::pair<std::int64_t, std::int64_t>(512, 128)));
    }
}

}  // namespace
}  // namespace clave::test
