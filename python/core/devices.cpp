// Devices, events, profiles and the cache of programs.

#include "binding.hpp"

#include <clave/cache.hpp>
#include <clave/opencl.hpp>
#include <clave/profile.hpp>

#include <array>

namespace clave::python {
namespace {

nb::dict facts_of(const DeviceInfo& info) {
    nb::dict facts;
    facts["id"] = text_of(info.id);
    facts["name"] = text_of(info.name);
    facts["vendor"] = text_of(info.vendor);
    facts["kind"] = std::array{"gpu", "cpu", "accelerator"}.at(static_cast<std::size_t>(info.kind));
    facts["platform"] = text_of(info.platform);
    facts["platform_vendor"] = text_of(info.platform_vendor);
    facts["platform_version"] = text_of(info.platform_version);
    facts["version"] = text_of(info.version);
    facts["opencl_c_version"] = text_of(info.opencl_c_version);
    facts["driver_version"] = text_of(info.driver_version);
    facts["compute_units"] = info.compute_units;
    facts["clock_mhz"] = info.clock_mhz;
    facts["global_memory"] = info.global_memory;
    facts["local_memory"] = info.local_memory;
    facts["constant_memory"] = info.constant_memory;
    facts["cache_size"] = info.cache_size;
    facts["max_allocation"] = info.max_allocation;
    facts["max_parameter_size"] = info.max_parameter_size;
    facts["max_work_group_size"] = info.max_work_group_size;
    facts["max_work_item_sizes"] = nb::tuple(nb::cast(info.max_work_item_sizes));
    facts["unified_memory"] = info.unified_memory;
    facts["has_double"] = info.has_double;
    facts["has_images"] = info.has_images;
    facts["extensions"] = nb::tuple(nb::cast(info.extensions));
    return facts;
}

std::vector<nb::tuple> rows_of(const Profile& profile) {
    const std::vector<Profile::Row> found = (Unlocked(), profile.rows());
    std::vector<nb::tuple> rows;
    for (const Profile::Row& row : found) {
        const char* kind =
            std::array{"build", "transfer", "launch", "wait"}.at(static_cast<std::size_t>(row.kind));
        rows.push_back(nb::make_tuple(kind, text_of(row.name), row.count, row.host_seconds,
                                      row.device_seconds, row.bytes, row.bytes_per_second));
    }
    return rows;
}

nb::str table_of(const Profile& profile) {
    const std::string table = (Unlocked(), profile.to_string());
    return text_of(table);
}

}  // namespace

void bind_devices(nb::module_& module) {
    nb::class_<Event>(module, "Event")
        .def("wait", &Event::wait, unlocked)
        .def("done", &Event::done)
        .def("seconds_since", &Event::seconds_since, unlocked);

    nb::class_<Device>(module, "Device")
        .def_static("best", &Device::best, unlocked)
        .def_static("open", &Device::open, unlocked)
        .def_static("adopt",
                    [](std::uintptr_t queue) {
                        // NOLINTNEXTLINE(performance-no-int-to-ptr): PyOpenCL gives its handles as integers
                        return opencl::adopt(reinterpret_cast<cl_command_queue>(queue));
                    })
        .def("queue",
             [](const Device& device) { return reinterpret_cast<std::uintptr_t>(opencl::queue(device)); })
        .def("info", [](const Device& device) { return facts_of(device.info()); })
        .def_prop_ro("has_double", [](const Device& device) { return device.info().has_double; })
        .def("finish", &Device::finish, unlocked)
        .def("mark", &Device::mark)
        .def("memory_use",
             [](const Device& device) {
                 const MemoryUse use = device.memory_use();
                 return std::pair(use.in_use, use.cached);
             })
        .def("trim_memory", &Device::trim_memory, unlocked);

    nb::class_<Profile>(module, "Profile").def(nb::init<>()).def("rows", rows_of).def("table", table_of);

    module.def("devices", [] {
        std::vector<nb::dict> all;
        for (const DeviceInfo& info : devices()) all.push_back(facts_of(info));
        return all;
    });
    module.def("cache_info", [] {
        const CacheInfo cache = cache_info();
        return nb::make_tuple(text_of(cache.folder), cache.entries, cache.bytes, cache.limit);
    });
    module.def("clear_cache", &clear_cache, unlocked);
}

}  // namespace clave::python
