#include <clave/opencl.hpp>

#include "support/support.hpp"

#include <algorithm>
#include <optional>

namespace clave::test {
namespace {

using Kind = Profile::Kind;

/// An empty row if there is none.
Profile::Row row_of(const Profile& profile, Kind kind, std::string_view name) {
    for (const Profile::Row& row : profile.rows()) {
        if (row.kind == kind && row.name == name) return row;
    }
    return {};
}

testing::AssertionResult has_row(const Profile& profile, Kind kind, std::string_view name,
                                 std::uint64_t count, std::uint64_t bytes) {
    const Profile::Row row = row_of(profile, kind, name);
    if (row.count == count && row.bytes == bytes && row.host_seconds > 0 &&
        (row.bytes_per_second > 0) == (bytes != 0)) {
        return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << profile.to_string();
}

constexpr std::string_view twice_source =
    "kernel void twice(global const float* a, global float* b) { b[get_global_id(0)] = 2 * "
    "a[get_global_id(0)]; }";

const Kernel& twice() {
    static const Kernel kernel = dev().build(twice_source).kernel("twice");
    return kernel;
}

constexpr std::uint64_t profiled_items = 4096;
constexpr std::uint64_t array_bytes = 4 * profiled_items;

Array<float> profiled_array(const Device& device = dev()) {
    return upload(device, random_values<float>(profiled_items, 1));
}

TEST(Profile, AddsUpAUsersKernel) {
    Array<float> a = profiled_array();
    Array<float> b = profiled_array();
    const Kernel& kernel = twice();
    kernel(a.size(), a, b);

    const Profile profile;
    EXPECT_TRUE(profile.rows().empty());
    for (int i = 0; i < 200; ++i) kernel(a.size(), a, b);
    EXPECT_TRUE(has_row(profile, Kind::launch, "twice", 200, 400 * array_bytes));
    const Profile::Row row = row_of(profile, Kind::launch, "twice");
    EXPECT_NEAR(row.bytes_per_second * row.device_seconds, 400.0 * array_bytes, 1);

    dev().finish();
    EXPECT_TRUE(has_row(profile, Kind::wait, "finish", 1, 0));
    EXPECT_TRUE(
        contains(profile.to_string(), {"device ms", "GB/s", "launch", " 200 ", "6.25 MiB", "twice\n"}));
}

TEST(Profile, GivesNoRateForAKernelOnAPartOfItsArrays) {
    Array<float> a = profiled_array();
    Array<float> b = profiled_array();
    const Profile profile;
    twice()(1, a, b);
    EXPECT_TRUE(has_row(profile, Kind::launch, "twice", 1, 0));
}

TEST(Profile, KeepsTheTimeThatATimedLaunchGives) {
    Array<float> a = profiled_array();
    Array<float> b = profiled_array();
    const Arg args[] = {a, b};
    const Profile profile;
    const double seconds = twice().time(a.size(), args);
    EXPECT_DOUBLE_EQ(row_of(profile, Kind::launch, "twice").device_seconds, seconds);
}

TEST(Profile, NamesOperationsAndCountsEachItemOnce) {
    const Array<float> a = profiled_array();
    const Array<float> b = profiled_array();
    const View<const float> matrix = a.reshape({64, 64});
    const Array<std::int32_t> places = upload<std::int32_t>(dev(), {5, 1, 5, 9});

    const Profile profile;
    Array<float> c = sin(a) * b + a * a;
    EXPECT_TRUE(has_row(profile, Kind::launch, "sin, multiply, add", 1, 3 * array_bytes));
    c = matrix - b.slice(0, 64);
    EXPECT_TRUE(has_row(profile, Kind::launch, "subtract", 1, 2 * array_bytes + 256));
    c = iota<float>(dev(), profiled_items);
    EXPECT_TRUE(has_row(profile, Kind::launch, "iota", 1, array_bytes));
    sum(a.slice(0, 64) * b.slice(0, 64));
    EXPECT_TRUE(has_row(profile, Kind::launch, "sum(multiply)", 1, 512 + 4));
    c = inclusive_scan(a);
    EXPECT_TRUE(has_row(profile, Kind::launch, "inclusive_scan", 1, 2 * array_bytes));
    c = matvec(matrix, b.slice(0, 64));
    EXPECT_TRUE(has_row(profile, Kind::launch, "matvec", 1, array_bytes + 512));
    c = gather(a, places);
    EXPECT_TRUE(has_row(profile, Kind::launch, "gather", 1, 48));
    sort(c);
    EXPECT_TRUE(has_row(profile, Kind::launch, "sort: all passes", 1, 32));
}

TEST(Profile, CountsATransferOnceWhicheverWayItGoes) {
    for (const std::uint64_t count : {100, 2 << 20}) {
        const std::vector<float> host = random_values<float>(count, 2);
        Array<float> a = upload(dev(), host);
        EXPECT_EQ(a.to_vector(), host);  // makes the ring's queues before anyone wants their times

        const Profile profile;
        a.copy_from(host);
        EXPECT_EQ(a.to_vector(), host);
        EXPECT_TRUE(has_row(profile, Kind::transfer, "upload", 1, 4 * count));
        EXPECT_TRUE(has_row(profile, Kind::transfer, "download", 1, 4 * count));
        EXPECT_EQ(row_of(profile, Kind::transfer, "host copy").count, 0U);
    }
}

TEST(Profile, CountsTheBytesOfAPipeline) {
    const std::vector<float> in = random_values<float>(1 << 20, 3);
    std::vector<float> results(in.size());
    const Profile profile;
    pipeline(
        dev(), [](auto from, auto to) { to.assign(from + 1); }, in, out(results));
    const std::uint64_t bytes = 4 * in.size();
    EXPECT_EQ(row_of(profile, Kind::launch, "add").bytes, 2 * bytes);
    const std::uint64_t staged = dev().info().unified_memory ? 0 : bytes;
    EXPECT_EQ(row_of(profile, Kind::transfer, "host copy").bytes, 2 * staged);
    EXPECT_EQ(row_of(profile, Kind::transfer, "upload").bytes, staged);
    EXPECT_EQ(row_of(profile, Kind::transfer, "download").device_seconds > 0, staged != 0);
}

TEST(Profile, NestsAndOverlapsAmongThreads) {
    const Kernel& kernel = twice();
    const auto launch_on_threads = [&] {
        on_threads(3, [&](int /*thread*/) {
            Array<float> a = profiled_array();
            const Profile own;
            for (int i = 0; i < 50; ++i) kernel(a.size(), a, a);
            EXPECT_GE(row_of(own, Kind::launch, "twice").count, 50U);
        });
    };
    std::optional<Profile> first(std::in_place);
    launch_on_threads();
    const Profile second;
    launch_on_threads();
    EXPECT_EQ(row_of(*first, Kind::launch, "twice").count, 300U);
    EXPECT_GT(row_of(*first, Kind::launch, "twice").device_seconds,
              row_of(second, Kind::launch, "twice").device_seconds);
    first.reset();
    launch_on_threads();
    EXPECT_TRUE(has_row(second, Kind::launch, "twice", 300, 600 * array_bytes));
}

TEST(Profile, HasOnlyHostTimesOnAQueueThatKeepsNone) {
    for (const bool keeps_times : {false, true}) {
        cl_command_queue queue = clCreateCommandQueue(opencl::context(dev()), opencl::device(dev()),
                                                      keeps_times ? CL_QUEUE_PROFILING_ENABLE : 0, nullptr);
        const Profile profile;
        {
            const Device adopted = opencl::adopt(queue);
            Array<float> a = profiled_array(adopted);
            adopted.build(twice_source).kernel("twice")(a.size(), a, a);
        }
        clReleaseCommandQueue(queue);
        const Profile::Row row = row_of(profile, Kind::launch, "twice");
        EXPECT_EQ(row.bytes, 2 * array_bytes);
        EXPECT_EQ(row.device_seconds > 0, keeps_times);
        EXPECT_EQ(row.bytes_per_second > 0, keeps_times);
    }
}

TEST(Profile, RecordsABuildThatFails) {
    const TempFolder folder;
    const std::string path = folder.write("bad.cl", "kernel void k() { oops; }");
    const Profile profile;
    EXPECT_THROW(dev().build_file(path), BuildError);
    EXPECT_TRUE(has_row(profile, Kind::build, path + " (failed)", 1, 0));
}

}  // namespace
}  // namespace clave::test
