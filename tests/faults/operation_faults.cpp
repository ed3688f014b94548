// The built-in operations. Each new kernel takes PoCL most of a second, so the jobs share what they can.

#include <clave/compile.hpp>

#include "sweep.hpp"

#include <algorithm>
#include <cmath>

namespace clave::faults {
namespace {

TEST(Faults, IotaThroughAMapping) {
    sweep([](Trial& t) {
        std::vector<int> seen;
        const auto call = [&] {
            const Array<int> ids = iota<int>(t.dev, 512);
            const Mapping<const int> mapping = ids.map_read();
            seen.assign(mapping.begin(), mapping.end());
        };
        t.attempt(call, [&] { return seen == ramp<int>(512); });
    });
}

TEST(Faults, AFunctionInPlace) {
    sweep([](Trial& t) {
        Array<float>& data = t.target(ramp<float>(512));
        t.attempt([&] { data = sin(data); },
                  [&] { return std::abs(data.at(511) - std::sin(511.0F)) < 1e-6F; });
    });
}

TEST(Faults, AViewThatOverlapsItsInput) {
    sweep([](Trial& t) {
        Array<float>& a = t.target(ramp<float>(513));
        const auto shifted = tabulate<float>(513, [](int i) { return std::max(2 * i - 2, 0); });
        t.attempt([&] { a.slice(1, 513).assign(a.slice(0, 512) + a.slice(0, 512)); },
                  [&] { return a.to_vector() == shifted; });
    });
}

TEST(Faults, ACompiledFunctionsTraceAndReplay) {
    sweep([](Trial& t) {
        const Array<float>& a = t.input(ramp<float>(512));
        const auto twice = compile([](const Array<float>& x) { return x.clone() + x; });
        Array<float> made;
        t.attempt([&] { made = twice(twice(a)); },
                  [&] { return made.to_vector() == ramp<float>(512, 0, 4); });
    });
}

TEST(Faults, Matvec) {
    sweep([](Trial& t) {
        const Array<float>& m = t.input(ramp<float>(16, 0, 2), {4, 4});
        Array<float>& x = t.target(ramp<float>(4, 0, 3));
        t.attempt([&] { matvec(m, x, out(x)); }, [&] { return x.to_vector() == ramp<float>(4, 84, 144); });
    });
}

TEST(Faults, ATransformInTwoPasses) {
    using Item = std::complex<float>;
    sweep([](Trial& t) {
        Array<Item>& a = t.target(std::vector<Item>{1, 2, 3, 5}, {2, 2});
        t.attempt(
            [&] {
                a = fft(a, Axes{0, 1});
            },
            [&] {
                return a.to_vector() == std::vector<Item>{11, -3, -5, 1};
            });
    });
}

TEST(Faults, Matmul) {
    sweep([](Trial& t) {
        const Array<float>& a = t.input(ramp<float>(4), {2, 2});
        Array<float>& c = t.target(ramp<float>(4), {2, 2});
        t.attempt([&] { gemm(1, a, c, 1, c); },
                  [&] {
                      return c.to_vector() == std::vector<float>{2, 4, 8, 14};
                  });
    });
}

TEST(Faults, SparseProduct) {
    sweep(
        [](Trial& t) {
            const Array<int>& offsets = t.input(ramp<int>(3, 0, 32));
            const Array<int>& columns = t.input(tabulate<int>(64, [](int i) { return i % 32; }));
            const Array<float>& ones = t.input(ramp<float>(64, 1, 0));
            const Array<float>& x = t.input(ramp<float>(32));
            Array<float>& y = t.target(ramp<float>(2));
            const auto call = [&] {
                gemv(1, SparseMatrix<float>::from_csr({2, 32}, offsets, columns, ones), x, 1, y);
            };
            t.attempt(call, [&] { return y.to_vector() == ramp<float>(2, 496); });
        },
        {.overrides = "sparse.items=16"});
}

TEST(Faults, VerticesOnTheHost) {
    sweep(
        [](Trial& t) {
            const std::vector<float> xyz = ramp<float>(3 * 64);
            std::vector<float> xyzw(256);
            const auto scaled = tabulate<float>(256, [](int i) { return i % 4 == 3 ? 1 : 2 * (i - i / 4); });
            t.borrows_host_memory = true;
            t.attempt([&] { transform_vertices(t.dev, Mat4::scale(2), xyz, xyzw); },
                      [&] { return xyzw == scaled; });
        },
        {Devices::both});
}

TEST(Faults, ProjectionWithTwoOutputs) {
    sweep([](Trial& t) {
        const Array<float>& xyz = t.input(ramp<float>(6, 0, 0), {2, 3});
        Array<float>& screen = t.target(ramp<float>(8), {2, 4});
        Array<std::uint8_t>& flags = t.target(ramp<std::uint8_t>(4, 9));
        t.attempt(
            [&] {
                project_vertices(Mat4(), xyz, {640, 480}, out(screen), out(flags.slice(0, 4, 2)));
            },
            [&] {
                return screen.at(4) == 320 && flags.to_vector() == std::vector<std::uint8_t>{0, 10, 0, 12};
            });
    });
}

TEST(Faults, Reduction) {
    sweep(
        [](Trial& t) {
            const Array<int>& a = t.input(ramp<int>(1000));
            int largest = 0;
            t.attempt([&] { largest = max(a); }, [&] { return largest == 999; });
        },
        {.overrides = "reduce.per_group=256"});
}

TEST(Faults, ScanInPlace) {
    sweep(
        [](Trial& t) {
            Array<int>& a = t.target(ramp<int>(3000, 1, 0));
            t.attempt([&] { inclusive_scan(a, out(a)); },
                      [&] { return a.to_vector() == ramp<int>(3000, 1); });
        },
        {.overrides = "scan.tile_bytes=4096"});
}

TEST(Faults, Compress) {
    sweep(
        [](Trial& t) {
            const Array<int>& a = t.input(ramp<int>(64));
            Array<int>& kept = t.target(ramp<int>(64, 100));
            std::uint64_t count = 0;
            t.attempt([&] { count = compress(a, a, out(kept)); },
                      [&] { return kept.slice(0, count).to_vector() == ramp<int>(63, 1); });
        },
        {.overrides = "unified_memory=0,transfer.download_from_bytes=0"});
}

TEST(Faults, ReduceByKeyInPlace) {
    sweep([](Trial& t) {
        Array<int>& keys = t.target<int>({1, 1, 2, 2});
        Array<int>& values = t.target(ramp<int>(4));
        t.attempt([&] { reduce_by_key(keys, values, Max{}, out(keys), out(values)); },
                  [&] { return keys.at(1) == 2 && values.at(1) == 3; });
    });
}

TEST(Faults, SortInSeveralPasses) {
    sweep(
        [](Trial& t) {
            Array<int>& keys = t.target(ramp<int>(4096, 4095 * 32, -32));
            t.attempt([&] { sort(keys); }, [&] { return keys.to_vector() == ramp<int>(4096, 0, 32); });
        },
        {.overrides = "sort.least_block=2048"});
}

TEST(Faults, SortInSeveralPassesOnAGpu) {
    sweep(
        [](Trial& t) {
            Array<std::int16_t>& keys = t.target(ramp<std::int16_t>(1024, 1023, -1));
            t.attempt([&] { sort(keys); }, [&] { return keys.to_vector() == ramp<std::int16_t>(1024); });
        },
        {Devices::bus, "sort.group_size=64,sort.items=4"});
}

TEST(Faults, SortWithAComparison) {
    const Function<bool(int, int)> greater("bool greater(int a, int b) { return a > b; }", "greater");
    sweep(
        [&](Trial& t) {
            Array<int>& keys = t.target(ramp<int>(64));
            t.attempt([&] { sort(keys, greater); },
                      [&] { return keys.to_vector() == ramp<int>(64, 63, -1); });
        },
        {.overrides = "elementwise.per_group=16"});
}

TEST(Faults, SortByKey) {
    sweep([](Trial& t) {
        Array<int>& keys = t.target(ramp<int>(64, 63, -1));
        Array<int>& values = t.target(ramp<int>(64));
        t.attempt(
            [&] { sort_by_key(keys, values); },
            [&] { return keys.to_vector() == ramp<int>(64) && values.to_vector() == ramp<int>(64, 63, -1); });
    });
}

TEST(Faults, SortByKeyWithLargeValues) {
    sweep([](Trial& t) {
        Array<int>& keys = t.target(ramp<int>(64, 63, -1));
        Array<int>& values = t.target(ramp<int>(256));
        const auto moved = tabulate<int>(256, [](int i) { return 252 - i / 4 * 4 + i % 4; });
        t.attempt([&] { sort_by_key(keys, values.as<int4>()); },
                  [&] { return keys.to_vector() == ramp<int>(64) && values.to_vector() == moved; });
    });
}

TEST(Faults, NewArraysThatTakeSeveralSteps) {
    sweep(
        [](Trial& t) {
            const Array<int>& a = t.input(ramp<int>(4096));
            Array<std::int64_t> counts;
            t.attempt([&] { counts = histogram(a, 4, 0, 4096); },
                      [&] { return counts.to_vector() == ramp<std::int64_t>(4, 1024, 0); });
        },
        {.overrides = "histogram.one_group_items=1024"});
    sweep(
        [](Trial& t) {
            const Array<int>& a = t.input(ramp<int>(4096, 4095 * 32, -32));
            Array<int> sorted;
            t.attempt([&] { sorted = unique(a); },
                      [&] { return sorted.to_vector() == ramp<int>(4096, 0, 32); });
        },
        {.overrides = "sort.least_block=2048"});
}

TEST(Faults, Histogram) {
    sweep(
        [](Trial& t) {
            const Array<int>& a = t.input(ramp<int>(4096));
            Array<std::int64_t>& counts = t.target(ramp<std::int64_t>(4));
            t.attempt([&] { histogram(a, 4, 0, 4096, out(counts)); },
                      [&] { return counts.to_vector() == ramp<std::int64_t>(4, 1024, 0); });
        },
        {.overrides = "histogram.one_group_items=256"});
}

// With a bus, an index that is out of range is reported through pinned memory.
const Options with_bus{.overrides = "unified_memory=0,indexing.one_group_items=16"};

TEST(Faults, Gather) {
    sweep(
        [](Trial& t) {
            const Array<int>& a = t.input(ramp<int>(64, 63, -1));
            Array<int>& picked = t.target(ramp<int>(64, 100));
            t.attempt([&] { gather(a, a, out(picked)); },
                      [&] { return picked.to_vector() == ramp<int>(64); });
        },
        with_bus);
}

TEST(Faults, Scatter) {
    sweep(
        [](Trial& t) {
            const Array<int>& a = t.input(ramp<int>(64, 63, -1));
            Array<int>& sums = t.target(ramp<int>(64));
            t.attempt([&] { scatter_add(sums, a, a); },
                      [&] { return sums.to_vector() == ramp<int>(64, 0, 2); });
        },
        with_bus);
}

TEST(Faults, TakeAndPut) {
    sweep(
        [](Trial& t) {
            const Array<int>& a = t.input(ramp<int>(64, 63, -1));
            Array<int>& b = t.target(ramp<int>(64));
            t.attempt([&] { put(b, a, take(a, a)); }, [&] { return b.to_vector() == ramp<int>(64, 63, -1); });
        },
        with_bus);
}

TEST(Faults, ConcatIntoAnArray) {
    sweep([](Trial& t) {
        const Array<int>& a = t.input(ramp<int>(3, 1));
        Array<int>& b = t.target(std::vector<int>(15));
        t.attempt([&] { b.view().assign(concat(a, a + 3, a + 6, a + 9, a + 12)); },
                  [&] { return b.to_vector() == ramp<int>(15, 1); });
    });
}

TEST(Faults, ScattersWithRepeats) {
    for (const bool adds : {false, true}) {
        sweep(
            [adds](Trial& t) {
                const Array<int>& ones = t.input(std::vector<int>(1100, 1));
                const Array<float>& values = t.input(ramp<float>(1100));
                Array<float>& target = t.target(ramp<float>(1100));
                std::vector<float> expected = ramp<float>(1100);
                expected[1] = adds ? 604451 : 1099;
                t.attempt([&] { (adds ? scatter_add : scatter)(target, ones, values); },
                          [&] { return target.to_vector() == expected; });
            },
            {.overrides = "gpu_shape=1,unified_memory=0"});
    }
}

}  // namespace
}  // namespace clave::faults
