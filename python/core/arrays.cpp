// The views that Python's arrays hold.

#include "binding.hpp"

#include <clave/opencl.hpp>

namespace clave::python {
namespace {

/// NumPy keeps this alive for as long as it uses the memory.
struct Mapped {
    nb::object owner;
    AnyMapping mapping;
};

Mapped map_items(OwnedView& self, bool for_writing) {
    const AnyView view = self.narrowed();
    Mapped mapped{self.owner, {}};
    {
        const Unlocked others_run;
        mapped.mapping = for_writing ? view.map_write() : view.map_read();
    }
    return mapped;
}

OwnedView view_as(OwnedView& self, DType dtype) {
    AnyView view = self.narrowed();
    {
        const Unlocked others_run;
        view = view.as(dtype);
    }
    return {self.owner, view};
}

std::vector<std::int64_t> strides_of(const OwnedView& self) {
    const detail::Layout& layout = detail::layout_of(self.view);
    return {layout.strides, layout.strides + layout.shape.rank()};
}

/// It starts at the same item.
OwnedView restrided(const OwnedView& self, const Counts& shape, const std::vector<std::int64_t>& strides) {
    detail::Layout layout{Shape(shape), {}, detail::layout_of(self.view).offset};
    for (std::size_t axis = 0; axis < shape.size(); ++axis) layout.strides[axis] = strides.at(axis);
    return {self.owner, detail::restrided(self.view, layout)};
}

/// The buffer and the first item.
std::pair<std::uintptr_t, std::uint64_t> share_buffer(const AnyView& view) {
    return {reinterpret_cast<std::uintptr_t>(opencl::buffer(view)), opencl::offset(view)};
}

OwnedView adopt_buffer(const Device& device, std::uintptr_t buffer, DType dtype, const Counts& shape,
                       std::uint64_t offset, const nb::object& owner) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): PyOpenCL gives its handles as integers
    return {owner, opencl::adopt(device, reinterpret_cast<cl_mem>(buffer), dtype, Shape(shape), offset)};
}

nb::str explain_pending(const std::vector<AnyView>& views) {
    std::vector<AnyExpr> values;
    for (const AnyView& view : views) {
        if (view.is_pending()) values.emplace_back(view);
    }
    return text_of(explain(std::move(values)));
}

}  // namespace

AnyView pending_view(AnyExpr value) {
    std::optional<Unlocked> others_run;
    if (!value.can_wait()) others_run.emplace();
    return AnyArray::pending(std::move(value));
}

void bind_arrays(nb::module_& module) {
    using Self = const OwnedView&;
    nb::class_<OwnedView>(module, "View")
        .def_static(
            "uninitialized",
            [](const Device& device, DType dtype, const Counts& shape) {
                return AnyArray::uninitialized(device, dtype, Shape(shape)).view();
            },
            unlocked)
        .def_static("adopt", adopt_buffer)
        .def_prop_ro("device", [](Self self) { return self.view.device(); })
        .def_prop_ro("dtype", [](Self self) { return self.view.dtype(); })
        .def_prop_ro("shape", [](Self self) { return counts_of(self.view.shape()); })
        .def_prop_ro("strides", strides_of)
        .def_prop_ro("offset", [](Self self) { return detail::layout_of(self.view).offset; })
        .def_prop_ro("is_writable", [](Self self) { return self.view.is_writable(); })
        .def("shares_storage",
             [](Self self, Self other) { return detail::shares_storage(self.view, other.view); })
        .def("restrided", restrided)
        .def("read_only",
             [](Self self) {
                 return OwnedView{self.owner, self.view.as_const()};
             })
        .def_prop_ro("write_count", [](Self self) { return detail::write_count(self.view); })
        .def("view_as", view_as)
        .def("copy", [](const AnyView& view) { return pending_view(view); })
        .def(
            "compute",
            [](const AnyView& view) {
                compute_pending({&view, 1});
            },
            unlocked)
        .def("copy_to",
             [](const AnyView& view, nb::handle host) {
                 const HostBytes bytes(host, true);
                 const Unlocked others_run;
                 view.copy_to(bytes.items());
             })
        .def("copy_from",
             [](const AnyView& view, nb::handle host) {
                 const HostBytes bytes(host, false);
                 const Unlocked others_run;
                 view.copy_from(bytes.items());
             })
        .def("map", map_items)
        .def("share", share_buffer, unlocked);
    nb::class_<Mapped>(module, "Mapping").def_prop_ro("address", [](const Mapped& mapped) {
        return reinterpret_cast<std::uintptr_t>(mapped.mapping.data());
    });
    module
        .def(
            "compute", [](const std::vector<AnyView>& views) { compute_pending(views); }, unlocked)
        .def("explain", explain_pending);
}

}  // namespace clave::python
