// Users' programs, and the launch.

#include "launcher.hpp"

#include <clave/program.hpp>

namespace clave::python {
namespace {

using Texts = std::vector<std::string>;

Program build_program(const Device& device, const nb::bytes& given, bool is_file,
                      const std::vector<std::pair<std::string, std::string>>& defines,
                      const std::vector<nb::bytes>& folders, const Texts& flags,
                      const std::vector<DType>& structs) {
    BuildOptions options{.flags = flags, .structs = structs};
    for (const auto& [name, value] : defines) options.defines.push_back({name, value});
    for (const nb::bytes& folder : folders) options.include_folders.push_back(string_of(folder));
    const std::string text = string_of(given);
    const Unlocked others_run;
    return is_file ? device.build_file(text, options) : device.build(text, options);
}

void bind_arguments(nb::module_& module) {
    nb::class_<Range>(module, "Range")
        .def(nb::init<Counts>())
        .def("local", [](const Range& range, const Range& group) { return range.local(group); })
        .def("offset", [](const Range& range, const Range& first) { return range.offset(first); })
        .def("padded", [](const Range& range) { return padded(range); });

    nb::class_<Image>(module, "Image")
        .def_static(
            "make",
            [](int dimensions, const AnyView& pixels, bool normalized) {
                return Image(dimensions, pixels, normalized ? Pixels::normalized : Pixels::exact);
            },
            unlocked)
        .def_prop_ro("dimensions", &Image::dimensions)
        .def_prop_ro("dtype", &Image::dtype)
        .def_prop_ro("shape", [](const Image& image) { return counts_of(image.shape()); })
        .def(
            "assign", [](Image& image, const AnyView& pixels) { image.assign(pixels); }, unlocked)
        .def(
            "to_array", [](const Image& image) { return image.to_array().view(); }, unlocked);

    nb::class_<Arg>(module, "Arg")
        .def_static("value", [](DType dtype, const nb::bytes& item) { return Arg(dtype, item.c_str()); })
        .def_static("read_only", read_only)
        .def_static("local", [](std::int64_t count) { return local(count); })
        .def_static("image", [](const Image& image) { return Arg(image); })
        .def_static("sampler", [](int filter, int addressing, bool normalized) {
            return Arg(Sampler{static_cast<Filter>(filter), static_cast<Addressing>(addressing), normalized});
        });
}

}  // namespace

void bind_kernels(nb::module_& module) {
    bind_arguments(module);
    nb::class_<Parameter>(module, "Parameter")
        .def_ro("name", &Parameter::name)
        .def_ro("type_name", &Parameter::type_name)
        .def_prop_ro("kind", [](const Parameter& parameter) { return static_cast<int>(parameter.kind); })
        .def_ro("dtype", &Parameter::dtype)
        .def_ro("has_dtype", &Parameter::has_dtype)
        .def_ro("is_half", &Parameter::is_half)
        .def_ro("is_const", &Parameter::is_const);

    nb::class_<Launcher>(module, "Kernel")
        .def_prop_ro("name", [](const Launcher& self) { return self.kernel().name(); })
        .def_prop_ro("device", [](const Launcher& self) { return self.device(); })
        .def("parameters", [](const Launcher& self) { return self.kernel().parameters(); })
        .def(
            "described_type",
            [](const Launcher& self, std::int64_t index) { return self.kernel().described_type(index); },
            unlocked)
        .def("resources",
             [](const Launcher& self) {
                 const KernelResources& needs = self.kernel().resources();
                 return nb::make_tuple(needs.local_bytes, needs.private_bytes, needs.largest_group,
                                       needs.preferred_group_multiple,
                                       nb::tuple(nb::cast(needs.required_group)));
             })
        .def("launch", &Launcher::launch)
        .def("time", &Launcher::time);

    nb::class_<Program>(module, "Program")
        .def_static("build", build_program)
        .def("kernel", [](const Program& program, std::string_view name,
                          const Device& device) { return Launcher(program.kernel(name), device); })
        .def("kernel_names", &Program::kernel_names)
        .def("log", [](const Program& program) { return text_of(program.log()); });
}

}  // namespace clave::python
