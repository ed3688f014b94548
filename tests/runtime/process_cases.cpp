// Whole programs that end awkwardly; tests/cli/test_process.py runs them and reads their status.

#include <clave/clave.hpp>

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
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
    const pid_t child = fork();
    if (child == 0) {
        alarm(20);
        try {
            data.at(0);
        } catch (const clave::DeviceError& error) {
            std::puts(error.what());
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

}  // namespace

int main(int argc, char** argv) {
    const std::string_view name = argc == 2 ? argv[1] : "";
    device = clave::Device::best();
    if (name == "fork") return use_in_child();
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
