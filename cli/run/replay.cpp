// clave replay: captured launches, run again.

#include "commands.hpp"

#include <clave/capture.hpp>
#include <clave/error.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>

namespace clave::cli {
namespace {

ExitCode replay_one(const Device& device, const std::string& capture, const Tolerance& tolerance) {
    const Replay result = replay(device, capture, tolerance);
    const std::string here = fmt::format("{} (driver {})", device.info().name, device.info().driver_version);
    if (result.difference.empty()) {
        fmt::print("{}: {} on {} agrees with {}{}\n", capture, result.kernel, here, result.captured_on,
                   result.equal ? ", exactly" : ", within the tolerance");
    } else {
        fmt::print("{}: {}: {}\n  replayed on {}\n  expected from {}\n", capture, result.kernel,
                   result.difference, here, result.captured_on);
    }
    return result.difference.empty() ? success : check_failed;
}

}  // namespace

ExitCode run_replay(const Device& device, const ReplayRequest& request) {
    const std::vector<std::string> captures = find_captures(request.folder);
    if (captures.empty()) {
        throw FileError(fmt::format(
            "'{}' has no capture.json, and nor has any folder in it; CLAVE_CAPTURE=FOLDER makes captures",
            request.folder));
    }
    explain_crashes();
    ExitCode worst = success;
    for (const std::string& capture : captures) {
        const auto report = [&](const Error& error, ExitCode code) {
            const bool is_named = std::string_view(error.what()).find(capture) != std::string_view::npos;
            fmt::print(stderr, "clave: {}{}\n", is_named ? "" : capture + ": ", error.what());
            worst = std::max(worst, code);
        };
        try {
            worst = std::max(worst, replay_one(device, capture, tolerance_of(request)));
        } catch (const CheckError& error) {
            report(error, check_failed);
        } catch (const DeviceError& error) {
            report(error, device_failed);
        } catch (const OutOfMemory& error) {
            report(error, device_failed);
        } catch (const Error& error) {
            report(error, bad_input);
        }
        static_cast<void>(std::fflush(stdout));  // the next one may crash
    }
    return worst;
}

}  // namespace clave::cli
