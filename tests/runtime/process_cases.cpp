// Whole programs that end awkwardly; tests/cli/test_process.py runs them and reads their status.

#include <clave/clave.hpp>

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <locale>
#include <string_view>
#include <thread>

namespace {

clave::Device device;
clave::Array<float> data;

/// Destroyed after the driver's own statics, which are made later.
struct LateUser {
    ~LateUser() {
        if (!active) return;
        try {
            device.finish();
            data = data + 1;
        } catch (const clave::DeviceError& error) {
            std::puts(error.what());
        }
    }
    bool active = false;
} late_user;

void queue_work() {
    data = sin(clave::iota<float>(device, 1 << 20));
    data = data * 2;
}

int use_in_child() {
    queue_work();
    // Its own exit handlers wait for the work, whose threads a child lacks.
    const bool hangs_at_exit = device.info().platform.starts_with("Intel");
    const pid_t child = fork();
    if (child == 0) {
        alarm(20);
        try {
            data.at(0);
        } catch (const clave::DeviceError& error) {
            std::puts(error.what());
            if (hangs_at_exit) _exit(std::fflush(stdout));
            return 0;
        }
        return 1;
    }
    int status = 1;
    waitpid(child, &status, 0);
    return status == 0 && data.at(0) == 0 ? 0 : 1;
}

long peak_kib_after_fills(int count) {
    for (int i = 0; i < count; ++i) data.assign(i + 1);
    device.finish();
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

void run_frames() {
    for (const std::size_t vertices : {1000, 1000000}) {
        std::vector<float> xyzw(4 * vertices);
        clave::transform_vertices(device, clave::Mat4(), std::vector<float>(3 * vertices), xyzw);
    }
}

/// Every use of pinned memory, from its first to its release.
void use_pinned_memory() {
    for (int round = 0; round < 3; ++round) {
        run_frames();
        clave::HostArray<int> host(device, 100);
        clave::pipeline(
            device, [](auto items) { items += 1; }, clave::out(host));
        clave::Array<int> ones = clave::upload(device, host);
        clave::scatter(ones, clave::gather(ones, ones), 1);
        clave::bincount(ones, 2);
        if (round == 1) device.trim_memory();
    }
}

/// Prints a half as the user's locale writes it, and the programs built.
int scale_in_the_users_locale() {
    std::locale::global(std::locale(""));
    clave::Array<float> x = clave::upload<float>(device, {0, 1});
    const clave::Array<float> y = clave::upload<float>(device, {0.3F, 7});
    std::vector<float> expected{0, 1};
    const clave::Profile profile;
    for (int i = 0; i < 1000; ++i) {
        const float k = static_cast<float>(i) / 1024;
        x = x + k * y;
        const volatile float products[] = {k * 0.3F, k * 7};  // each rounds by itself, as on the device
        expected = {expected[0] + products[0], expected[1] + products[1]};
    }
    int builds = 0;
    for (const auto& row : profile.rows())
        builds += row.kind == clave::Profile::Kind::build ? static_cast<int>(row.count) : 0;
    std::printf("%.1f %d\n", 0.5, builds);
    return x.to_vector() == expected ? 0 : 1;
}

int use_no_items() {
    data = clave::upload(device, std::vector<float>());
    data = data * 2 + clave::zeros<float>(device, 0);
    data = clave::inclusive_scan(data.clone());
    clave::sort(data);
    const clave::Kernel kernel = device.build("kernel void k(global int* a) { a[0] = 1; }").kernel("k");
    kernel(0, data.as<int>());
    clave::HostArray<float> host(device, 0);
    data.copy_from_async(host);
    data.copy_to_async(host).wait();
    clave::transform_vertices(device, clave::Mat4(), std::vector<float>(), host);
    clave::Array<float> some = clave::upload<float>(device, {1, 2});
    some.slice(1, 1).assign(data);
    some.slice(1, 1).copy_from(host);
    return some.slice(1, 1).map_write().empty() && data.to_vector().empty() && sum(data) == 0 ? 0 : 1;
}

/// Four threads pass an aligned view of their own array twice, and one of an array that all read. There
/// are two kernels, since one kernel's own lock would order the threads.
int launch_on_views() {
    const auto shared = clave::upload(device, std::vector<int>(2048, 7));
    const auto program = device.build(R"(
        kernel void even(global const int* a, global int* b, global const int* c) { *b = *a + *c; }
        kernel void odd(global const int* a, global int* b, global const int* c) { *b = *c + *a; })");
    std::vector<clave::Array<int>> sums(4);
    for (auto& each : sums) each = clave::upload(device, std::vector<int>(4096, 1));
    const auto add_up = [&](clave::Array<int>& own) {
        for (int i = 0; i < 25; ++i) {
            program.kernel(i % 2 == 0 ? "even" : "odd")(1, own.slice(1024, 4096), own.slice(1024, 4096),
                                                        shared.slice(1024, 2048));
        }
    };
    std::fputs("begin\n", stderr);
    {
        std::vector<std::jthread> threads;
        threads.reserve(sums.size());
        for (auto& each : sums) threads.emplace_back(add_up, std::ref(each));
    }
    std::fputs("end\n", stderr);
    const auto is_right = [](const auto& each) { return each.at(0) == 1 && each.at(1024) == 1 + 25 * 7; };
    return std::ranges::all_of(sums, is_right) ? 0 : 1;
}

/// The array takes most of the device's memory.
int read_a_large_view() {
    const clave::Array<int> items = clave::iota<int>(device, device.info().global_memory / 6);
    auto first = clave::upload<int>(device, {0});
    device.build("kernel void k(global int* a, global const int* b) { *a = *b; }")
        .kernel("k")(1, first, items.slice(1024, items.size()));
    return first.item() == 1024 ? 0 : 1;
}

/// Arrays that share a buffer of the pool are mapped whole, twice at once, and in part.
int map_in_many_ways() {
    for (const int size : {10000, 100000, 100001}) {
        auto items = clave::upload(device, std::vector<int>(size, 7));
        items.map_write()[size - 1] = 8;
        items.slice(1, size).map_write()[0] = 9;
        const auto first = items.map_read();
        const auto second = items.map_read();
        if (first[0] != 7 || first[1] != 9 || second[size - 1] != 8) return 1;
    }
    return 0;
}

}  // namespace

int main(int argc, char** argv) {
    const std::string_view name = argc == 2 ? argv[1] : "";
    device = clave::Device::best();
    if (name == "fork") return use_in_child();
    if (name == "scalars") return scale_in_the_users_locale();
    if (name == "empty") return use_no_items();
    if (name == "views") return launch_on_views();
    if (name == "large_view") return read_a_large_view();
    if (name == "mappings") return map_in_many_ways();
    if (name == "fills") {
        data = clave::Array<float>::uninitialized(device, 1 << 18);  // slower to fill than to ask for
        const long early = peak_kib_after_fills(10000);
        std::printf("%ld\n", peak_kib_after_fills(100000) - early);
    } else if (name == "launches") {
        data = clave::Array<float>::uninitialized(device, 1 << 16);
        const long early = peak_kib_after_fills(10000);
        const long growth = peak_kib_after_fills(30000) - early;
        if (fork() == 0) return 0;  // and so runs the exit handlers, with a trace half written
        wait(nullptr);
        std::printf("%ld\n", growth);
    } else if (name == "frames") {
        run_frames();
        std::fputs("again\n", stderr);
        run_frames();
    } else if (name == "pinned_memory") {
        use_pinned_memory();
    } else if (name == "exit_in_thread") {
        std::thread([] {
            queue_work();
            std::exit(0);
        }).join();
    } else {
        late_user.active = name == "static_destructor";
        queue_work();
    }
}
