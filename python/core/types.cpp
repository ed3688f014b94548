// Element types.

#include "binding.hpp"

#include <clave/structs.hpp>

namespace clave::python {

void bind_types(nb::module_& module) {
    nb::class_<DType> dtype(module, "DType");
    nb::class_<Field>(module, "Field")
        .def("__init__",
             [](Field* self, const std::string& name, DType type, std::size_t offset, const Counts& shape) {
                 std::construct_at(self, Field{name, type, offset, Shape(shape)});
             })
        .def_ro("name", &Field::name)
        .def_ro("dtype", &Field::dtype)
        .def_ro("offset", &Field::offset)
        .def_prop_ro("shape", [](const Field& field) { return counts_of(field.shape); });
    dtype
        .def_static("numbers",
                    [](int scalar, int lanes) {
                        const auto type = static_cast<ScalarType>(scalar);
                        return lanes == 1 ? DType(type) : DType::vector(type, lanes);
                    })
        .def_static("structure",
                    [](std::size_t bytes, std::string_view name, const std::vector<Field>& fields) {
                        return DType::structure(bytes, name, fields);
                    })
        .def_prop_ro("scalar", [](const DType& type) { return static_cast<int>(type.scalar()); })
        .def_prop_ro("lanes", &DType::lanes)
        .def_prop_ro("size", &DType::size)
        .def("fields",
             [](const DType& type) { return std::vector(type.fields().begin(), type.fields().end()); })
        .def("definition", [](const DType& type) { return opencl_definition(type); });
}

}  // namespace clave::python
