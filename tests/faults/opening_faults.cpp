// Opening a device, and the other ways in: raw handles and the C functions.

#include <clave/clave.h>
#include <clave/opencl.hpp>

#include "support/support.hpp"
#include "sweep.hpp"

namespace clave::faults {
namespace {

/// A process lists and opens devices once, so this comes before the tests. A failure must leave nothing
/// behind, and so each try gets one call further than the last.
struct FirstOpening : testing::Environment {
    static void until_it_succeeds(shim::Kind kind, std::uint64_t tries, const Action& step) {
        for (std::uint64_t call = 1; call <= tries; ++call) {
            watch("the first opening, at call " + std::to_string(call));
            shim::arm({kind, call});
            try {
                step();
                shim::disarm();
                return;
            } catch (const OutOfMemory& error) {
                ASSERT_EQ(shim::disarm().status, CL_OUT_OF_HOST_MEMORY) << error.what();
            } catch (const DeviceError& error) {
                const shim::Failure failure = shim::disarm();
                ASSERT_FALSE(failure.function.empty()) << error.what();
                EXPECT_EQ(failure.status, error.status()) << error.what();
            }
            EXPECT_EQ(shim::live_objects(), 0U) << call;
        }
    }

    void SetUp() override {
        until_it_succeeds(shim::Kind::host_memory, UINT64_MAX, [] { EXPECT_FALSE(devices().empty()); });
        until_it_succeeds(shim::Kind::particular, 1, Device::best);
        until_it_succeeds(shim::Kind::host_memory, UINT64_MAX, Device::best);
    }
};

const auto* const first_opening =
    testing::AddGlobalTestEnvironment(std::make_unique<FirstOpening>().release());

TEST(Faults, AdoptingAQueueAndABuffer) {
    sweep([](Trial& t) {
        std::vector<int> items = ramp<int>(8);
        cl_mem buffer = clCreateBuffer(opencl::context(t.dev), CL_MEM_COPY_HOST_PTR,
                                       items.size() * sizeof(int), items.data(), nullptr);
        cl_command_queue queue =
            clCreateCommandQueue(opencl::context(t.dev), opencl::device(t.dev), 0, nullptr);
        std::vector<int> seen;
        const auto call = [&] {
            opencl::adopt(queue).finish();
            seen = opencl::adopt<int>(t.dev, buffer, 4, 2).to_vector();
        };
        t.attempt(call, [&] { return seen == ramp<int>(4, 2); });
        clReleaseMemObject(buffer);
        clReleaseCommandQueue(queue);
    });
}

TEST(Faults, ClosingADevice) {
    if (!Device::best().info().has_images) GTEST_SKIP() << "the device has no images";
    sweep([](Trial& t) {
        cl_command_queue queue =
            clCreateCommandQueue(opencl::context(t.dev), opencl::device(t.dev), 0, nullptr);
        t.empties_the_pool = false;
        int seen = 0;
        const auto call = [&] {
            const Device own = opencl::adopt(queue);
            Array<int> a = upload<int>(own, {0});
            own.build("kernel void seven(global int* a, sampler_t unused) { *a = 7; }")
                .kernel("seven")(1, a, Sampler{});
            seen = a.item();
        };
        t.attempt(call, [&] { return seen == 7; });
        clReleaseCommandQueue(queue);
    });
}

TEST(Faults, TheCFunctionsGiveAStatus) {
    clave_device device = 0;
    ASSERT_EQ(clave_device_open(nullptr, &device), CLAVE_OK);
    const std::vector<int> items = ramp<int>(8);
    const std::int64_t count = 8;
    const std::int64_t bytes = count * sizeof(int);
    clave_array array = 1;
    const auto upload_under = [&](shim::Kind kind) {
        Device::best().trim_memory();
        shim::arm({kind, 1});
        const std::int32_t status = clave_upload(device, CLAVE_INT32, 1, &count, items.data(), bytes, &array);
        shim::disarm();
        return status;
    };
    EXPECT_EQ(upload_under(shim::Kind::full), CLAVE_ERROR_OUT_OF_MEMORY);
    EXPECT_EQ(array, 0);
    EXPECT_TRUE(test::contains(clave_last_error(), {"clave_upload", "cannot allocate 128 bytes"}));
    EXPECT_EQ(upload_under(shim::Kind::lost), CLAVE_ERROR_DEVICE);
    EXPECT_TRUE(test::contains(clave_last_error(), {"CL_OUT_OF_RESOURCES"}));

    ASSERT_EQ(upload_under(shim::Kind::device_memory), CLAVE_OK);
    std::vector<int> seen(count);
    EXPECT_EQ(clave_array_read(array, seen.data(), bytes), CLAVE_OK);
    EXPECT_EQ(seen, items);
    clave_array_release(array);
    clave_device_release(device);
}

}  // namespace
}  // namespace clave::faults
