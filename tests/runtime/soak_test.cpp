// Eight threads do seeded random work on one device for CLAVE_SOAK_SECONDS. The jobs keep to few types, since
// each further kernel has to be compiled. To find the cause of a failure, CLAVE_SOAK_JOB=N runs only job N,
// counted from 0 through the common jobs and then the rare ones.

#include "support/support.hpp"

#include <dlfcn.h>
#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <barrier>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <numeric>

namespace clave::test::soak {
namespace {

using Clock = std::chrono::steady_clock;
using Items = std::vector<std::uint32_t>;
using DeviceItems = Array<std::uint32_t>;

constexpr int thread_count = 8;
constexpr int largest_power = 16;
constexpr double bytes_per_mib = 1 << 20;

Kernel build_adder(std::uint32_t extra) {
    return dev()
        .build(R"(kernel void add(global uint* a, uint value, ulong n) {
                      if (get_global_id(0) < n) a[get_global_id(0)] += value + EXTRA;
                  })",
               {.defines = {{"EXTRA", std::to_string(extra)}}})
        .kernel("add");
}

struct Shared {
    Items items = random_values<std::uint32_t>((1 << largest_power) + 1, 0);
    DeviceItems array = upload(dev(), items);
    Kernel add = build_adder(0);
    Program takers = dev().build(R"(
        #define TAKE(name) kernel void name(global uint* a, global const uint* b, ulong n) { \
            if (get_global_id(0) < n) a[get_global_id(0)] = b[get_global_id(0)]; }
        TAKE(one) TAKE(other))");
};

/// One thread's work. Each job takes fresh random items, and checks its result against the host.
class Worker {
public:
    Worker(const Shared& shared, int seed) : shared_(shared), random_(seed) {}

    /// Every job at sizes of every magnitude, so that no kernel is left to build.
    void warm_up() {
        for (int power = 0; power <= largest_power; ++power) {
            for (const Job job : common_jobs) run(job, (1 << power) + (power + 1) % 3 - 1);
        }
        for (const Job job : rare_jobs) run(job, 100);
    }

    void run_any_job() {
        const std::size_t power = std::size_t{1} << below(largest_power + 1);
        const std::size_t size = below(2) == 0 ? power + below(3) - 1 : below(power);
        run(pick(), size);
    }

private:
    using Job = void (Worker::*)(Items&);

    std::uint32_t below(std::size_t limit) { return static_cast<std::uint32_t>(random_() % limit); }

    Job pick() {
        static const char* const only = std::getenv("CLAVE_SOAK_JOB");
        if (only == nullptr)
            return below(100) == 0 ? rare_jobs[below(rare_jobs.size())]
                                   : common_jobs[below(common_jobs.size())];
        const std::size_t index = std::stoul(only);
        return index < common_jobs.size() ? common_jobs[index] : rare_jobs.at(index - common_jobs.size());
    }

    void run(Job job, std::size_t size) {
        SCOPED_TRACE(std::to_string(size) + " items");
        Items items = random_values<std::uint32_t>(size, random_());
        EXPECT_NO_THROW((this->*job)(items));
    }

    void expression(Items& items) {
        const std::uint32_t k = below(1000);
        DeviceItems a = upload(dev(), items);
        a = a * k + shared_.array.slice(0, a.size());
        for (std::size_t i = 0; i < items.size(); ++i) items[i] = items[i] * k + shared_.items[i];
        EXPECT_TRUE(a.to_vector() == items);
    }

    void reduction(Items& items) {
        EXPECT_EQ(sum(upload(dev(), items)), std::accumulate(items.begin(), items.end(), std::uint64_t{0}));
    }

    void scan(Items& items) {
        const DeviceItems sums = inclusive_scan(upload(dev(), items));
        std::partial_sum(items.begin(), items.end(), items.begin());
        EXPECT_TRUE(sums.to_vector() == items);
    }

    void sorting(Items& items) {
        DeviceItems a = upload(dev(), items);
        sort(a);
        std::ranges::sort(items);
        EXPECT_TRUE(a.to_vector() == items);
    }

    void selection(Items& items) {
        const std::uint32_t limit = below(UINT32_MAX);
        const DeviceItems a = upload(dev(), items);
        std::erase_if(items, [limit](std::uint32_t item) { return item >= limit; });
        EXPECT_TRUE(compress(a < limit, a).to_vector() == items);
    }

    void counting(Items& items) {
        std::vector<std::int64_t> counts(16);
        for (std::uint32_t& item : items) ++counts[(item %= 1024) / 64];
        EXPECT_EQ(histogram(upload(dev(), items), 16, 0, 1024).to_vector(), counts);
    }

    void indexing(Items& items) {
        const Items values = random_values<std::uint32_t>(items.size(), random_());
        Items expected(items.size());
        for (std::size_t i = 0; i < items.size(); ++i) {
            items[i] %= static_cast<std::uint32_t>(items.size());
            expected[items[i]] = values[i];
        }
        const DeviceItems indices = upload(dev(), items);
        DeviceItems target = zeros<std::uint32_t>(dev(), items.size());
        scatter(target, indices, upload(dev(), values));
        for (std::uint32_t& item : items) item = expected[item];
        EXPECT_TRUE(gather(target, indices).to_vector() == items);
    }

    /// Whole numbers so small that float arithmetic on them is exact.
    static std::vector<float> small_floats(const Items& items) {
        std::vector<float> floats;
        for (const std::uint32_t item : items) floats.push_back(static_cast<float>(item % 16));
        return floats;
    }

    void product(Items& items) {
        constexpr std::size_t columns = 67;
        std::vector<float> y(items.size() / columns);
        items.resize(y.size() * columns);
        const std::vector<float> m = small_floats(items);
        const std::vector<float> x = small_floats(random_values<std::uint32_t>(columns, random_()));
        for (std::size_t i = 0; i < m.size(); ++i) y[i / columns] += m[i] * x[i % columns];
        EXPECT_TRUE(matvec(upload(dev(), m, {y.size(), columns}), upload(dev(), x)).to_vector() == y);
    }

    void vertices(Items& items) {
        items.resize(items.size() / 3 * 3);
        const std::vector<float> xyz = small_floats(items);
        std::vector<float4> xyzw(xyz.size() / 3);
        const auto k = static_cast<float>(1 + below(100));
        transform_vertices(dev(), Mat4::scale(k), xyz, xyzw);
        for (std::size_t i = 0; i < xyzw.size(); ++i)
            ASSERT_EQ(xyzw[i], (float4{k * xyz[3 * i], k * xyz[3 * i + 1], k * xyz[3 * i + 2], 1}));
    }

    void growth(Items& items) {
        DeviceItems a(dev());
        const std::size_t pause = below(items.size() + 1);
        for (std::size_t i = 0; i < items.size(); ++i) {
            a.push_back(items[i]);
            if (i == pause) {
                EXPECT_EQ(a.at(i), items[i]);
            }
        }
        items.resize(below(2 * items.size() + 1));
        a.resize(items.size());
        if (below(2) == 0) a.shrink_to_fit();
        EXPECT_TRUE(a.to_vector() == items);
    }

    void mappings(Items& items) {
        DeviceItems a = DeviceItems::uninitialized(dev(), items.size());
        std::ranges::copy(items, a.map_write().begin());
        EXPECT_TRUE(std::ranges::equal(a.clone().map_read(), items));
    }

    void shared_reads(Items& items) {
        const std::size_t begin = below(shared_.items.size() - items.size() + 1);
        const View<const std::uint32_t> view = shared_.array.slice(begin, begin + items.size());
        const auto expected = std::span(shared_.items).subspan(begin, items.size());
        EXPECT_TRUE(std::ranges::equal(view.map_read(), expected));
        EXPECT_TRUE(std::ranges::equal(view.to_vector(), expected));
    }

    /// A view that starts on a multiple of 1024 can be a sub-buffer, and most others are copied.
    void add_to_a_view(const Kernel& add, std::uint32_t extra, Items& items) {
        items.resize(items.size() % 65000);  // PoCL compiles again for a range past 16 bits
        const std::size_t step = below(2) == 0 ? 1 : 1024;
        const std::size_t begin = below(items.size() / step + 1) * step;
        const std::size_t count = items.size() - begin;
        const std::uint32_t value = below(1000);
        DeviceItems a = upload(dev(), items);
        add(padded(count).local(64), a.slice(begin, a.size()), value, count);
        for (std::uint32_t& item : std::span(items).subspan(begin)) item += value + extra;
        EXPECT_TRUE(a.to_vector() == items);
    }

    void shared_kernel(Items& items) { add_to_a_view(shared_.add, 0, items); }

    /// Sub-buffers of one buffer, with two kernels, since one kernel's own lock would order the threads.
    void shared_view(Items& items) {
        const std::size_t count = items.size() % 65000;
        const std::size_t begin = below((shared_.items.size() - count) / 1024 + 1) * std::size_t{1024};
        DeviceItems a = DeviceItems::uninitialized(dev(), count);
        const Kernel take = shared_.takers.kernel(count % 2 == 0 ? "one" : "other");
        take(padded(count).local(64), a, shared_.array.slice(begin, begin + count), count);
        EXPECT_TRUE(std::ranges::equal(a.to_vector(), std::span(shared_.items).subspan(begin, count)));
    }

    void own_kernel(Items& items) {
        const std::uint32_t extra = builds_++ % 2;
        add_to_a_view(build_adder(extra), extra, items);
    }

    void async_copies(Items& items) {
        HostArray<std::uint32_t> in(dev(), items.size());
        HostArray<std::uint32_t> back(dev(), items.size());
        std::ranges::copy(items, in.begin());
        DeviceItems a = DeviceItems::uninitialized(dev(), items.size());
        a.copy_from_async(in);
        a.copy_to_async(back).wait();
        EXPECT_TRUE(std::ranges::equal(back, items));
    }

    void piped(Items& items) {
        const std::uint32_t k = below(1000);
        Items results(items.size());
        pipeline(
            dev(), [k](auto a, auto b, auto c) { c.assign(a * k + b); }, items,
            std::span(shared_.items).first(items.size()), out(results));
        for (std::size_t i = 0; i < items.size(); ++i) items[i] = items[i] * k + shared_.items[i];
        EXPECT_TRUE(results == items);
    }

    void refusals(Items& items) {
        items.push_back(7);
        DeviceItems a = upload(dev(), items);
        EXPECT_TRUE(refuses([&] { a.at(a.size()); }, {"index"}));
        EXPECT_TRUE(refuses([&] { shared_.add(1, a, 2.5, 1); }, {"'value'"}));
        EXPECT_TRUE(refuses<OutOfMemory>([&] { a.reserve(dev().info().max_allocation); }, {"at most"}));
        const auto mapping = a.map_read();
        EXPECT_TRUE(refuses([&] { sort(a); }, {"mapped"}));
        EXPECT_TRUE(std::ranges::equal(mapping, items));
    }

    /// Large enough for huge pages, and for the threads that copy on the host. The host's side is kept, since
    /// the C library would hold on to a freed block of this size for each thread.
    void large_transfer(Items& items) {
        const auto host = std::span(large_).first((1 << 20) + items.size());
        const std::uint32_t first = below(1000);
        std::iota(host.begin(), host.end(), first);
        const DeviceItems a = upload(dev(), host);
        std::ranges::fill(host, 0);
        a.copy_to(host);
        for (std::size_t i = 0; i < host.size(); ++i) ASSERT_EQ(host[i], first + i);
        EXPECT_TRUE(std::ranges::equal(a.map_read(), host));
    }

    void trimming(Items& items) {
        const DeviceItems a = upload(dev(), items).clone();
        dev().trim_memory();
        EXPECT_TRUE(a.to_vector() == items);
    }

    static constexpr std::array common_jobs{
        &Worker::expression,   &Worker::reduction, &Worker::scan,         &Worker::sorting,
        &Worker::selection,    &Worker::counting,  &Worker::product,      &Worker::vertices,
        &Worker::growth,       &Worker::mappings,  &Worker::shared_reads, &Worker::shared_kernel,
        &Worker::async_copies, &Worker::piped,     &Worker::refusals,     &Worker::shared_view,
        &Worker::indexing};
    static constexpr std::array rare_jobs{&Worker::own_kernel, &Worker::large_transfer, &Worker::trimming};

    const Shared& shared_;
    std::mt19937_64 random_;
    std::uint32_t builds_ = 0;
    Items large_ = Items((1 << 20) + shared_.items.size());
};

/// Taken while every thread rests and nothing is kept for reuse, so that it depends on no timing.
struct Sample {
    MemoryUse device;
    double heap_mib = 0;
    double resident_mib = 0;
};

Sample take_sample(std::uint64_t jobs) {
    dev().finish();
    const std::uint64_t pooled = dev().memory_use().cached;
    dev().trim_memory();
    dev().finish();
    malloc_trim(0);
    const auto heap = mallinfo2();
    double pages = 0;
    std::ifstream("/proc/self/statm") >> pages >> pages;
    const Sample sample{dev().memory_use(), static_cast<double>(heap.uordblks + heap.hblkhd) / bytes_per_mib,
                        pages * static_cast<double>(sysconf(_SC_PAGESIZE)) / bytes_per_mib};
    std::printf("%9s jobs; MiB: %.2f in arrays, %6.2f pooled, %.3f on the heap, %.2f resident\n",
                std::to_string(jobs).c_str(), static_cast<double>(sample.device.in_use) / bytes_per_mib,
                static_cast<double>(pooled) / bytes_per_mib, sample.heap_mib, sample.resident_mib);
    static_cast<void>(std::fflush(stdout));  // a crash would lose it
    return sample;
}

/// From the highest of the first quarter to the lowest of the last, so that no lone sample decides. Nor does
/// a lone step, such as Intel's runtime makes now and then: a leak shows in most rounds.
double climb(std::span<const Sample> samples, double Sample::*field) {
    const std::size_t quarter = samples.size() / 4;
    std::vector<double> steps;
    for (std::size_t i = 1; i < samples.size(); ++i)
        steps.push_back(samples[i].*field - samples[i - 1].*field);
    std::ranges::sort(steps);
    return std::min(steps[steps.size() / 2] * static_cast<double>(steps.size()),
                    std::ranges::min(samples.last(quarter), {}, field).*field -
                        std::ranges::max(samples.first(quarter), {}, field).*field);
}

TEST(Soak, EightThreadsGiveRightAnswersWithFlatMemory) {
    const char* text = std::getenv("CLAVE_SOAK_SECONDS");
    const double seconds = text != nullptr ? std::stod(text) : 3;
    constexpr int rounds = 12;
    const std::chrono::duration<double> round_time(seconds / rounds);

    const Shared shared;
    std::atomic<std::uint64_t> jobs = 0;
    std::vector<Sample> samples;
    std::barrier rest(thread_count, [&]() noexcept { samples.push_back(take_sample(jobs)); });
    on_threads(thread_count, [&](int thread) {
        SCOPED_TRACE("thread " + std::to_string(thread));
        Worker worker(shared, thread + 1);
        worker.warm_up();
        rest.arrive_and_wait();
        for (int round = 0; round < rounds; ++round) {
            for (const auto end = Clock::now() + round_time; Clock::now() < end && !HasFailure(); ++jobs)
                worker.run_any_job();
            rest.arrive_and_wait();
        }
    });

    for (const Sample& sample : samples) {
        EXPECT_EQ(sample.device.in_use, samples.front().device.in_use);
        EXPECT_EQ(sample.device.cached, 0U);
    }
    EXPECT_GT(samples.front().resident_mib, 0);
    // A sanitizer has an allocator of its own, which holds on to what is freed.
    if (dlsym(RTLD_DEFAULT, "__sanitizer_get_heap_size") != nullptr) return;
    // The heap counts the C library's cache for each thread, which slowly fills to a quarter of a MiB.
    EXPECT_LT(climb(samples, &Sample::heap_mib), 8);
    EXPECT_LT(climb(samples, &Sample::resident_mib), 32);
}

}  // namespace
}  // namespace clave::test::soak
