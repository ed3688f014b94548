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
                    [] {
                        std::vector<DType> types;
                        for (const detail::ItemType& row : detail::item_types) {
                            if (DType(row.scalar).is_number()) types.emplace_back(row.scalar);
                        }
                        return types;
                    })
        .def("vector", [](const DType& lane, int lanes) { return DType::vector(lane.scalar(), lanes); })
        .def_static("structure",
                    [](std::size_t bytes, std::string_view name, const std::vector<Field>& fields) {
                        return DType::structure(bytes, name, fields);
                    })
        .def_prop_ro("scalar", [](const DType& type) { return detail::item_type(type.scalar()).name; })
        .def_prop_ro("lanes", &DType::lanes)
        .def_prop_ro("size", &DType::size)
        .def("fields",
             [](const DType& type) { return std::vector(type.fields().begin(), type.fields().end()); })
        .def("require_fit",
             [](const DType& type, nb::handle number) { AnyExpr(number_of(number).value()).cast(type); })
        .def("definition", [](const DType& type) { return opencl_definition(type); });
}

}  // namespace clave::python
