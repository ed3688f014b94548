#include <clave/opencl.hpp>

#include "support/support.hpp"

#include <array>

namespace clave::test {
namespace {

using Ints = std::vector<int>;

template <auto Release>
auto owned(auto* handle) {
    return std::unique_ptr<std::remove_pointer_t<decltype(handle)>, decltype(Release)>(handle, Release);
}

auto new_buffer(cl_context context, std::size_t bytes, cl_mem_flags flags = 0, void* host = nullptr) {
    return owned<clReleaseMemObject>(clCreateBuffer(context, flags, bytes, host, nullptr));
}

auto new_queue(cl_context context, cl_command_queue_properties properties = 0) {
    return owned<clReleaseCommandQueue>(
        clCreateCommandQueue(context, opencl::device(dev()), properties, nullptr));
}

int raw_read(const Device& device, cl_mem buffer, std::size_t item) {
    int value = -1;
    EXPECT_EQ(clEnqueueReadBuffer(opencl::queue(device), buffer, CL_TRUE, item * sizeof value, sizeof value,
                                  &value, 0, nullptr, nullptr),
              CL_SUCCESS);
    return value;
}

TEST(RawHandles, AnExposedBufferIsCurrentAndNeverReused) {
    Array<int> a = iota<int>(dev(), 10);
    a.push_back(77);
    const View<int> tail = a.slice(9, 11);
    EXPECT_EQ(raw_read(dev(), opencl::buffer(tail), opencl::offset(tail) + 1), 77);
    // Clave cannot see later writes through the handle, so a reduction does not wait for them.
    opencl::buffer(a);
    EXPECT_FALSE(AnyView(sum(a, Axis{0})).is_pending());
    EXPECT_TRUE(refuses([&] { opencl::buffer(a.slice(0, 4, 2)); }, {"not contiguous"}));

    Array<int> b = full(dev(), 1000, 5);
    const auto kept = owned<clReleaseMemObject>(opencl::buffer(b));
    clRetainMemObject(kept.get());
    b = Array<int>();
    b = zeros<int>(dev(), 1000);
    EXPECT_EQ(raw_read(dev(), kept.get(), 999), 5);
}

TEST(RawHandles, AdoptedViewsOfOneBufferAreKnownToOverlap) {
    constexpr int count = 1 << 19;
    const auto buffer = new_buffer(opencl::context(dev()), count * sizeof(int));
    const View<int> all = opencl::adopt<int>(dev(), buffer.get(), count);
    all.assign(iota<int>(dev(), count));
    opencl::adopt<int>(dev(), buffer.get(), count - 1, 1).assign(all.slice(0, count - 1) + 0);
    EXPECT_EQ(raw_read(dev(), buffer.get(), count - 1), count - 2);

    const cl_buffer_region region{4096, 64};
    const auto part = owned<clReleaseMemObject>(
        clCreateSubBuffer(buffer.get(), 0, CL_BUFFER_CREATE_TYPE_REGION, &region, nullptr));
    EXPECT_EQ(opencl::adopt<int>(dev(), part.get(), 2, 1).to_vector(), (Ints{1024, 1025}));
    dev().finish();
}

TEST(RawHandles, MappingBringsTheOwnersMemoryUpToDate) {
    alignas(4096) std::array<int, 1024> own{};
    const auto buffer = new_buffer(opencl::context(dev()), sizeof own, CL_MEM_USE_HOST_PTR, own.data());
    const View<int> view = opencl::adopt<int>(dev(), buffer.get(), own.size());
    view.assign(7);
    EXPECT_EQ(view.slice(5, 9).map_read().data(), &own[5]);
    EXPECT_EQ(own[8], 7);
    dev().finish();
}

TEST(RawHandles, MappingEndsWithoutAWait) {
    Array<int> a = upload(dev(), {1, 2, 3});
    const auto gate = owned<clReleaseEvent>(clCreateUserEvent(opencl::context(dev()), nullptr));
    {
        const auto mapping = a.slice(1, 3).map_write();
        mapping[1] = 9;
        cl_event closed = gate.get();
        ASSERT_EQ(clEnqueueBarrierWithWaitList(opencl::queue(dev()), 1, &closed, nullptr), CL_SUCCESS);
    }
    clSetUserEventStatus(gate.get(), CL_COMPLETE);
    EXPECT_EQ(a.to_vector(), (Ints{1, 2, 9}));
}

TEST(RawHandles, AQueueOfAnotherContextIsADevice) {
    cl_device_id id = opencl::device(dev());
    const auto context = owned<clReleaseContext>(clCreateContext(nullptr, 1, &id, nullptr, nullptr, nullptr));
    const auto queue = new_queue(context.get());
    const auto references = [&] {
        cl_uint count = 0;
        clGetCommandQueueInfo(queue.get(), CL_QUEUE_REFERENCE_COUNT, sizeof count, &count, nullptr);
        return count;
    };
    const cl_uint before = references();
    { const Device brief = opencl::adopt(queue.get()); }
    EXPECT_EQ(references(), before);

    const Device device = opencl::adopt(queue.get());
    EXPECT_EQ(device, opencl::adopt(queue.get()));
    EXPECT_EQ(dev(), opencl::adopt(opencl::queue(dev())));
    EXPECT_EQ(opencl::context(device), context.get());
    Array<int> a = iota<int>(device, 3) * 2;
    const Kernel k = device.build("kernel void k(global int* a) { a[2] += 1; }").kernel("k");
    k(1, a);
    EXPECT_EQ(a.to_vector(), (Ints{0, 2, 5}));
    EXPECT_TRUE(refuses([&] { k(1, upload<int>(dev(), {1, 2, 3})); }, {"'a'", "another queue"}));
    EXPECT_TRUE(
        refuses([&] { opencl::adopt<int>(dev(), opencl::buffer(a), 3); }, {"another OpenCL context"}));
    EXPECT_TRUE(refuses([&] { k.time(1, {a}); }, {"CL_QUEUE_PROFILING_ENABLE"}));
}

TEST(RawHandles, WhatCannotWorkIsRefused) {
    cl_context context = opencl::context(dev());
    const auto adopt = [](const auto& buffer, int count, int offset = 0) {
        return opencl::adopt<int>(dev(), buffer.get(), count, offset);
    };
    EXPECT_TRUE(refuses([&] { adopt(new_buffer(context, 16), 3, 2); }, {"(3,) from item 2", "4 items"}));
    EXPECT_TRUE(refuses([&] { adopt(new_buffer(context, 16), 1, -1); }, {"item -1"}));
    EXPECT_TRUE(refuses([&] { adopt(new_buffer(context, 16, CL_MEM_WRITE_ONLY), 1); }, {"WRITE_ONLY"}));
    EXPECT_TRUE(refuses([&] { adopt(new_buffer(context, 16, CL_MEM_READ_ONLY), 1).assign(0); },
                        {"cannot be written"}));
    EXPECT_TRUE(refuses([] { opencl::adopt(nullptr); }, {"null"}));
    if (const auto queue = new_queue(context, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)) {
        EXPECT_TRUE(refuses([&] { opencl::adopt(queue.get()); }, {"out of order"}));
    }
    if (dev().info().unified_memory) {
        Ints host(64);
        EXPECT_TRUE(
            refuses([&] { adopt(new_buffer(context, 16, CL_MEM_USE_HOST_PTR, &host[1]), 1); }, {"aligned"}));
    }
}

}  // namespace
}  // namespace clave::test
