// Pinned memory, the copies that need it, and copies between devices.

#include "binding.hpp"

#include <clave/host_array.hpp>

namespace clave::python {
namespace {

struct PinnedBytes {
    PinnedBytes(const Device& device, std::uint64_t count) : bytes(device, count) {}
    PinnedBytes(const PinnedBytes&) = delete;
    PinnedBytes& operator=(const PinnedBytes&) = delete;
    /// It may wait for a copy.
    ~PinnedBytes() {
        const Released others_run;
        bytes = {};
    }

    HostArray<std::uint8_t> bytes;
};

}  // namespace

void bind_transfers(nb::module_& module) {
    nb::class_<PinnedBytes>(module, "PinnedBytes")
        .def(nb::init<const Device&, std::uint64_t>(), unlocked)
        .def_prop_ro("address", [](const PinnedBytes& self) {
            return reinterpret_cast<std::uintptr_t>(self.bytes.data());
        });
    module
        .def("copy_to_async",
             [](const AnyView& view, nb::handle host) {
                 const HostBytes bytes(host, true);
                 const Unlocked others_run;
                 return view.copy_to_async(bytes.items());
             })
        .def("copy_from_async",
             [](const AnyView& view, nb::handle host) {
                 const HostBytes bytes(host, false);
                 const Unlocked others_run;
                 return view.copy_from_async(bytes.items());
             })
        .def(
            "copy_to_device",
            [](const AnyView& view, const Device& device) { return view.to(device).view(); }, unlocked);
}

}  // namespace clave::python
