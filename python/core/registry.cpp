// Calling the registry's operations, users' functions and expression text.

#include "binding.hpp"

#include <clave/call.hpp>
#include <clave/eval.hpp>

#include <algorithm>
#include <array>

namespace clave::python {
namespace {

/// One that is too large for an index is clamped, as in Python.
std::optional<std::int64_t> slice_part(nb::handle part) {
    if (part.is_none()) return std::nullopt;
    const Py_ssize_t index = PyNumber_AsSsize_t(part.ptr(), nullptr);
    if (PyErr_Occurred() != nullptr) throw nb::python_error();
    return std::max(index, -PY_SSIZE_T_MAX);
}

template <class First, class... Rest>
Value bound_value(nb::handle given) {
    if (nb::isinstance<First>(given)) return *nb::inst_ptr<First>(given);
    if constexpr (sizeof...(Rest) != 0) return bound_value<Rest...>(given);
    throw UsageError(std::string("no operation takes a ") + nb::inst_name(given).c_str());
}

AnyExpr expression_of(nb::handle given) {
    const std::optional<Number> number = number_of(given);
    return number ? AnyExpr(*number) : value_of(given).expr();
}

nb::object object_of(Value& result, const nb::object& owner) {
    if (auto* value = std::get_if<AnyExpr>(&result.variant()))
        return nb::cast(pending_view(std::move(*value)));
    if (const auto* view = result.get_if<AnyView>()) return nb::cast(OwnedView{owner, *view});
    if (const auto* matrix = result.get_if<AnySparseMatrix>()) return nb::cast(*matrix, nb::rv_policy::copy);
    return nb::none();
}

/// Gives the result, or a tuple of several. The keyword `device` is for what meets no array.
nb::object call_operation(const Operation& operation, const nb::args& given, const nb::kwargs& named) {
    // A view of a view must keep its strides, which say whether it can be reshaped.
    const bool gives_view = operation.kind == Operation::Kind::reindex;
    CallOptions options = call_options();
    std::vector<Value> arguments;
    std::vector<std::string_view> keywords;
    arguments.reserve(given.size() + named.size());
    for (const nb::handle each : given) arguments.push_back(value_of(each, !gives_view));
    for (const auto [key, each] : named) {
        if (const auto keyword = nb::cast<std::string_view>(key); keyword == "device") {
            options.device = nb::cast<Device>(each);
        } else {
            keywords.push_back(keyword);
            arguments.push_back(value_of(each));
        }
    }

    std::vector<Value> results;
    {
        // Only the plainest calls are sure not to wait, and only they are quick enough for this to matter.
        std::optional<Unlocked> others_run;
        if (operation.kind != Operation::Kind::elementwise || !keywords.empty() ||
            std::ranges::any_of(arguments, &Value::is<List>) ||
            std::ranges::none_of(arguments, &Value::is<AnyView>))
            others_run.emplace();
        results = operation(arguments, keywords, options);
    }
    const bool is_owned = gives_view && !given.empty() && nb::isinstance<OwnedView>(given[0]);
    const nb::object owner = is_owned ? nb::inst_ptr<OwnedView>(given[0])->owner : nb::object();
    if (results.size() == 1) return object_of(results[0], owner);
    nb::list all;
    for (Value& result : results) all.append(object_of(result, owner));
    return nb::tuple(all);
}

AnyView apply_function(const AnyFunction& function, const nb::args& given) {
    std::vector<AnyExpr> operands;
    operands.reserve(given.size());
    for (const nb::handle each : given) operands.push_back(expression_of(each));
    return pending_view(function(operands));
}

AnyView eval_text(std::string_view text, const nb::dict& names, const Device& device, DType real,
                  std::uint64_t seed) {
    std::vector<Binding> dense;
    std::vector<SparseBinding> sparse;
    for (const auto [name, value] : names) {
        if (nb::isinstance<AnySparseMatrix>(value)) {
            sparse.push_back({nb::cast<std::string>(name), nb::cast<AnySparseMatrix>(value)});
        } else {
            dense.push_back({nb::cast<std::string>(name), expression_of(value)});
        }
    }
    const Unlocked others_run;
    return eval(text, dense, sparse, {.device = device, .real = real.scalar(), .seed = seed}).view();
}

AnySparseMatrix make_sparse(const Counts& shape, bool csr, const AnyView& rows, const AnyView& columns,
                            const AnyView& values) {
    const auto make = csr ? AnySparseMatrix::from_csr : AnySparseMatrix::from_triplets;
    return make(Shape(shape), rows, columns, values);
}

void bind_values(nb::module_& module) {
    nb::class_<AnyExpr>(module, "Scalar").def("__init__", [](AnyExpr* self, nb::handle number, DType dtype) {
        std::construct_at(self, AnyExpr::scalar(number_of(number).value().as(dtype.scalar()).value()));
    });
    nb::class_<List>(module, "List")
        .def("__init__", [](List* self, const Counts& shape, const nb::list& items) {
            List list{Shape(shape), {}};
            for (const nb::handle item : items) list.items.push_back(number_of(item).value());
            std::construct_at(self, std::move(list));
        });
    nb::class_<AnyFunction>(module, "Function")
        .def(nb::init<std::string_view, std::string_view, DType, std::vector<DType>>())
        .def("apply", apply_function);
    nb::class_<AnySparseMatrix>(module, "SparseMatrix")
        .def_static("make", make_sparse, unlocked)
        .def_prop_ro("device", &AnySparseMatrix::device)
        .def_prop_ro("dtype", &AnySparseMatrix::dtype)
        .def_prop_ro("shape", [](const AnySparseMatrix& matrix) { return counts_of(matrix.shape()); })
        .def_prop_ro("nonzeros", &AnySparseMatrix::nonzeros)
        .def("transpose", &AnySparseMatrix::transpose, unlocked);
}

}  // namespace

Value value_of(nb::handle given, bool narrows) {
    if (given.is_none()) return {};
    if (PySlice_Check(given.ptr())) {
        const auto& slice = *reinterpret_cast<PySliceObject*>(given.ptr());
        return Slice{slice_part(slice.start), slice_part(slice.stop), slice_part(slice.step)};
    }
    if (const std::optional<Number> number = number_of(given)) return *number;
    if (OwnedView* array = nullptr; nb::try_cast(given, array, false))
        return narrows ? array->narrowed() : array->view;
    if (nb::isinstance<nb::list>(given)) {
        Values list;
        for (const nb::handle item : given) list.items.push_back(value_of(item));
        return list;
    }
    if (given.is(nb::ellipsis())) return Ellipsis();
    if (nb::isinstance<nb::str>(given)) return nb::cast<std::string>(given);
    return bound_value<AnyExpr, List, DType, AnyFunction, AnySparseMatrix>(given);
}

void bind_registry(nb::module_& module) {
    bind_values(module);
    using Described = Operation::Parameter;
    nb::class_<Described>(module, "OperationParameter")
        .def_ro("name", &Described::name)
        .def_ro("alias", &Described::alias)
        .def_ro("default", &Described::fallback)
        .def_ro("is_keyword_only", &Described::is_keyword_only)
        .def_ro("is_variadic", &Described::is_variadic)
        .def_ro("is_output", &Described::is_output)
        .def_ro("is_updated", &Described::is_updated);
    nb::class_<Operation>(module, "Operation", nb::never_destruct())
        .def_static("all", &Operation::all, nb::rv_policy::reference)
        .def_ro("name", &Operation::name)
        .def_ro("summary", &Operation::summary)
        .def_ro("parameters", &Operation::parameters)
        .def_prop_ro("kind",
                     [](const Operation& self) {
                         constexpr std::array kinds{"other", "elementwise", "source", "reindex", "reduction"};
                         return kinds.at(static_cast<std::size_t>(self.kind));
                     })
        .def("call", call_operation);
    module.def("eval", eval_text);
}

}  // namespace clave::python
