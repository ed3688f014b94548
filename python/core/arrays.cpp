// Expressions, views, and the values that Python's arrays hold.

#include "value.hpp"

#include <clave/function.hpp>
#include <clave/opencl.hpp>

namespace clave::python {
namespace {

/// A mapping, and the claim that goes with it. NumPy keeps this alive for as long as it uses the memory.
struct Mapped {
    std::shared_ptr<Items> lent;
    AnyMapping mapping;
};

ValueHandle derived(const nb::args& given, const Value::Builder& build) {
    std::vector<ValueOrNumber> operands;
    operands.reserve(given.size());
    for (const nb::handle operand : given) {
        if (const std::optional<Number> number = number_of(operand)) {
            operands.emplace_back(AnyExpr(*number));
        } else if (ValueHandle* handle = nullptr; nb::try_cast(operand, handle)) {
            operands.emplace_back(handle->value);
        } else {
            operands.emplace_back(nb::cast<Operand&>(operand).current());  // from `Expr.scalar`
        }
    }
    return {Value::derive(operands, build)};
}

void bind_expressions(nb::module_& module) {
    nb::class_<Operand>(module, "Expr")
        .def_static("number", [](nb::handle number) { return AnyExpr(number_of(number).value()); })
        .def_static("scalar",
                    [](nb::handle number, DType dtype) {
                        return AnyExpr::scalar(number_of(number).value().as(dtype.scalar()).value());
                    })
        .def_static("iota", [](const Device& device, DType dtype,
                               const Counts& shape) { return AnyExpr::iota(device, dtype, Shape(shape)); })
        .def_static("full",
                    [](const Device& device, DType dtype, const Counts& shape, const nb::bytes& item) {
                        const Unlocked others_run;
                        return AnyExpr::full(device, dtype, Shape(shape), item.c_str());
                    })
        .def_static("linspace",
                    [](const Device& device, DType dtype, double start, double stop, std::int64_t count) {
                        return AnyExpr::linspace(device, dtype, start, stop, count);
                    })
        .def_static(
            "random",
            [](const Device& device, DType dtype, const Counts& shape, std::uint64_t seed, bool normal) {
                const auto make = normal ? AnyExpr::random_normal : AnyExpr::random_uniform;
                return make(device, dtype, Shape(shape), seed);
            })
        .def_static("call",
                    [](const std::string& name, std::vector<Operand> operands) {
                        return Operand(std::move(operands),
                                       [name](auto all) { return AnyExpr::call(name, all); });
                    })
        .def_static("functions", &AnyExpr::functions)
        .def_prop_ro("dtype", &Operand::dtype)
        .def("cast", [](const Operand& self, DType dtype) {
            return Operand({self}, [dtype](auto all) { return all[0].cast(dtype); });
        });

    nb::class_<AnyFunction>(module, "Function")
        .def(nb::init<std::string_view, std::string_view, DType, std::vector<DType>>());
}

void bind_views(nb::module_& module) {
    nb::class_<AnyView>(module, "View")
        .def_static("uninitialized",
                    [](const Device& device, DType dtype, const Counts& shape) {
                        return AnyArray::uninitialized(device, dtype, Shape(shape)).view();
                    })
        .def_prop_ro("is_contiguous", &AnyView::is_contiguous)
        .def("slice", [](const AnyView& view, std::int64_t begin, std::int64_t end, std::int64_t step,
                         int axis) { return view.slice(begin, end, step, Axis{axis}); })
        .def("reshape", [](const AnyView& view, const Counts& shape) { return view.reshape(Shape(shape)); })
        .def("transpose", [](const AnyView& view, int a, int b) { return view.transpose(Axis{a}, Axis{b}); })
        .def("view_as", &AnyView::as)
        .def("copy_to",
             [](const AnyView& view, nb::handle host) {
                 const HostBytes bytes(host, true);
                 const Unlocked others_run;
                 view.copy_to(bytes.items());
             })
        .def("copy_from", [](const AnyView& view, nb::handle host) {
            const HostBytes bytes(host, false);
            const Unlocked others_run;
            view.copy_from(bytes.items());
        });
    nb::class_<Mapped>(module, "Mapping").def_prop_ro("address", [](const Mapped& mapped) {
        return reinterpret_cast<std::uintptr_t>(mapped.mapping.data());
    });
}

Mapped map_items(const ValueHandle& self, bool for_writing) {
    Mapped mapped{self.value->lend(for_writing), {}};
    const AnyView view = self.value->view();
    {
        const Unlocked others_run;
        mapped.mapping = for_writing ? view.map_write() : view.map_read();
    }
    return mapped;
}

/// The buffer and the first item.
std::pair<std::uintptr_t, std::uint64_t> share_buffer(const ValueHandle& self) {
    const AnyView view = self.value->write();
    const auto buffer = reinterpret_cast<std::uintptr_t>(opencl::buffer(view));
    self.value->share({});
    return {buffer, opencl::offset(view)};
}

ValueHandle adopt_buffer(const Device& device, std::uintptr_t buffer, DType dtype, const Counts& shape,
                         std::uint64_t offset, const nb::object& owner) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): PyOpenCL gives its handles as integers
    const AnyView view = opencl::adopt(device, reinterpret_cast<cl_mem>(buffer), dtype, Shape(shape), offset);
    const ValuePtr value = Value::own(view);
    value->share(owner);
    return {value};
}

}  // namespace

void bind_arrays(nb::module_& module) {
    bind_expressions(module);
    bind_views(module);
    using Self = const ValueHandle&;
    nb::class_<ValueHandle>(module, "Value")
        .def_static("own", [](const AnyView& view) { return ValueHandle{Value::own(view)}; })
        .def_static("source",
                    [](const AnyExpr& source) {
                        return ValueHandle{Value::derive({}, [&](auto /*none*/) { return source; })};
                    })
        .def_static("call",
                    [](std::string_view name, const nb::args& operands) {
                        return derived(operands, [&](auto all) { return AnyExpr::call(name, all); });
                    })
        .def_static("apply",
                    [](const AnyFunction& function, const nb::args& operands) {
                        return derived(operands, [&](auto all) { return function(all); });
                    })
        .def_static("cast",
                    [](DType dtype, const nb::args& operand) {
                        return derived(operand, [&](auto all) { return all[0].cast(dtype); });
                    })
        .def_static("adopt", adopt_buffer)
        .def_prop_ro("device", [](Self self) { return self.value->device(); })
        .def_prop_ro("dtype", [](Self self) { return self.value->dtype(); })
        .def_prop_ro("shape", [](Self self) { return counts_of(self.value->shape()); })
        .def("alias", [](Self self, const AnyView& view) { return ValueHandle{self.value->alias(view)}; })
        .def("read", [](Self self) { return Operand(self.value); })
        .def_prop_ro("writes", [](Self self) { return self.value->writes(); })
        .def("view", [](Self self) { return self.value->view(); })
        .def("write", [](Self self) { return self.value->write(); })
        .def("assign", [](Self self, const Operand& value) { self.value->assign(value); })
        .def("map", map_items)
        .def("share", share_buffer);
}

}  // namespace clave::python
