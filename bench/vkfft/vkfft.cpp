// Prints the seconds of VkFFT's forward transform of complex64 items, in place, on Clave's device:
// clave_vkfft BATCH LENGTH [LENGTH [LENGTH]], with the last axis first.

#include <clave/clave.hpp>
#include <clave/opencl.hpp>

#include <vkFFT.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <string>
#include <vector>

int main(int count, char** arguments) try {
    const clave::Device device = clave::Device::best();
    cl_device_id id = clave::opencl::device(device);
    cl_context context = clave::opencl::context(device);
    cl_command_queue queue = clave::opencl::queue(device);
    cl_platform_id platform = nullptr;
    clGetDeviceInfo(id, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), static_cast<void*>(&platform), nullptr);
    if (count < 3 || count > 5) throw clave::UsageError("give a batch and one to three lengths");

    VkFFTConfiguration configuration{};
    std::uint64_t items = configuration.numberBatches = std::stoull(arguments[1]);
    for (int i = 2; i < count; ++i)
        items *= configuration.size[configuration.FFTdim++] = std::stoull(arguments[i]);
    const auto noise = clave::random_uniform<float>(device, 2 * items, 1);
    clave::Array<float> data = noise;
    cl_mem buffer = clave::opencl::buffer(data);
    std::uint64_t bytes = 2 * items * sizeof(float);
    configuration.platform = &platform;
    configuration.device = &id;
    configuration.context = &context;
    configuration.buffer = &buffer;
    configuration.bufferSize = &bytes;
    VkFFTApplication application{};
    if (const int status = initializeVkFFT(&application, configuration); status != VKFFT_SUCCESS)
        throw clave::UsageError("VkFFT's plan failed with " + std::to_string(status));

    // A batch is short enough that the items stay finite.
    constexpr int calls = 6;
    std::vector<double> seconds;
    for (int round = 0; round < 9; ++round) {
        data.assign(noise);
        device.finish();
        const auto start = std::chrono::steady_clock::now();
        for (int call = 0; call < calls; ++call) {
            VkFFTLaunchParams launch{};
            launch.commandQueue = &queue;
            if (VkFFTAppend(&application, -1, &launch) != VKFFT_SUCCESS)
                throw clave::UsageError("VkFFT's launch failed");
        }
        device.finish();
        seconds.push_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() /
                          calls);
    }
    deleteVkFFT(&application);
    std::ranges::sort(seconds);
    std::printf("%g\n", seconds[seconds.size() / 2]);
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "clave_vkfft: %s\n", error.what());
    return 1;
}
