// The user's own kernels.

#include "support/support.hpp"
#include "sweep.hpp"

namespace clave::faults {
namespace {

constexpr const char* add_source = R"(
    kernel void VectorAdd(global const float* a, global const float* b, global float* c, int count) {
        const int i = get_global_id(0);
        if (i < count) c[i] = a[i] + b[i];
    })";

void build_and_add(Trial& t) {
    Array<float>& c = t.target(ramp<float>(32));
    const auto call = [&] {
        Array<float> a(t.dev);
        for (const float item : ramp<float>(32)) a.push_back(item);
        t.dev.build(add_source).kernel("VectorAdd")(a.size(), a, a, c, a.size());
    };
    t.attempt(call, [&] { return c.to_vector() == ramp<float>(32, 0, 2); });
}

TEST(Faults, AKernelFromSource) { sweep(build_and_add); }

TEST(Faults, AWaitThatCanBeInterrupted) {
    sweep([](Trial& t) {
        Array<int>& a = t.target(ramp<int>(1));
        // It must outlast the start of the wait.
        const Kernel slow =
            t.dev
                .build("kernel void k(volatile global int* a) { for (int i = 0; i <= 1 << 24; ++i) *a = i; }")
                .kernel("k");
        const auto call = [&] {
            const InterruptScope scope([] {});
            slow(1, a);
            t.dev.finish();
        };
        t.attempt(call, [&] { return a.item() == 1 << 24; });
    });
}

TEST(Faults, AKernelAndTheDiskCache) {
    const test::TempFolder folder;
    const Variable place("CLAVE_CACHE_DIR", folder.path("cache"));
    const Variable size("CLAVE_CACHE_SIZE", "1G");
    // What a failed build leaves in the cache serves the second call.
    sweep([](Trial& t) {
        clear_cache();
        build_and_add(t);
    });
    ASSERT_EQ(cache_info().entries, 1U);
    sweep(build_and_add);
}

TEST(Faults, AKernelWhoseTypesAreProbed) {
    sweep([](Trial& t) {
        Array<int>& a = t.target(ramp<int>(32));
        const auto call = [&] {
            t.dev.build("typedef int item; kernel void bump(global item* a) { a[get_global_id(0)] += 1; }")
                .kernel("bump")(32, a);
        };
        t.attempt(call, [&] { return a.to_vector() == ramp<int>(32, 1); });
    });
}

/// An aligned view travels as a sub-buffer, and any other as a copy.
void add_views(Trial& t) {
    const Kernel add = t.dev.build(add_source).kernel("VectorAdd");
    const Array<float>& a = t.input(ramp<float>(1056));
    Array<float>& c = t.target(ramp<float>(33));
    const auto sums = tabulate<float>(33, [](int i) { return i == 0 ? 0 : 1023 + 2 * i; });
    t.attempt([&] { add(32, a.slice(1024, 1056), a.slice(1, 33), c.slice(1, 33), 32); },
              [&] { return c.to_vector() == sums; });
}

TEST(Faults, AKernelOnViews) { sweep(add_views); }

TEST(Faults, AKernelInCheckMode) {
    const Variable check("CLAVE_CHECK", "1");
    sweep([](Trial& t) {
        const Kernel add = t.dev.build(add_source).kernel("VectorAdd");
        Array<float>& a = t.target(ramp<float>(32));
        t.attempt([&] { add(32, a, a, a, 32); }, [&] { return a.to_vector() == ramp<float>(32, 0, 2); });
    });
}

TEST(Faults, AKernelThatIsTimed) {
    sweep([](Trial& t) {
        const Kernel add = t.dev.build(add_source).kernel("VectorAdd");
        Array<float>& a = t.target(ramp<float>(32));
        t.attempt(
            [&] {
                add.time(32, {a, a, a, 32});
            },
            [&] { return a.to_vector() == ramp<float>(32, 0, 2); });
    });
}

TEST(Faults, AKernelThatNeverRunsIsReportedEachTime) {
    const Device dev = Device::best();
    const Kernel add = dev.build(add_source).kernel("VectorAdd");
    Array<float> a = upload(dev, ramp<float>(32));
    shim::arm({shim::Kind::event, 1});
    for (int i = 0; i < 3; ++i) {
        add(32, a, a, a, 32);
        EXPECT_TRUE(test::refuses<DeviceError>([&] { a.at(1); }, {"did not run kernel 'VectorAdd'"}));
    }
    shim::disarm();
}

TEST(Faults, Images) {
    if (!Device::best().info().has_images) GTEST_SKIP() << "the device has no images";
    sweep([](Trial& t) {
        const Kernel first = t.dev
                                 .build(R"(
            kernel void first(read_only image2d_t image, sampler_t sampler, global float* red) {
                red[get_global_id(0)] = read_imagef(image, sampler, (int2)(get_global_id(0), 0)).x;
            })")
                                 .kernel("first");
        const Array<float>& pixels = t.input(ramp<float>(8), {2, 4});
        Array<float>& red = t.target(ramp<float>(4, 9));
        Array<float> back;
        const auto call = [&] {
            const Image image(2, pixels);
            back = image.to_array<float>();
            first(4, image, Sampler{}, red);
        };
        t.attempt(call,
                  [&] { return red.to_vector() == ramp<float>(4) && back.to_vector() == ramp<float>(8); });
    });
}

}  // namespace
}  // namespace clave::faults
