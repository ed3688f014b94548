// The usual calls, with no Python code and no view in between. A `Shortcut` stands before a Python function,
// and leaves to that whatever is not plain, and every mistake.

#include "binding.hpp"

#include <clave/call.hpp>

#include <structmember.h>

#include <array>
#include <memory>

namespace clave::python {
namespace {

/// The base of Python's arrays. A new result is only an expression, and gets its view when that is asked for.
struct Items {
    PyObject head;
    PyObject* view;
    bool is_expression;
    bool is_scalar;  ///< see `clave._scalars`
    AnyExpr expression;

    void set_view(PyObject* given) {
        if (std::exchange(is_expression, false)) std::destroy_at(&expression);
        Py_XDECREF(std::exchange(view, given));
    }

    /// Null only if it has been given nothing yet.
    OwnedView* owned() {
        if (is_expression) set_view(nb::cast(detail::array_for(expression)).release().ptr());
        return view != nullptr ? nb::inst_ptr<OwnedView>(view) : nullptr;
    }
};

PyTypeObject* items_type = nullptr;

Items* items_of(PyObject* object) {
    if (PyObject_TypeCheck(object, items_type) == 0) return nullptr;
    auto* items = reinterpret_cast<Items*>(object);
    return items->is_expression || items->view != nullptr ? items : nullptr;
}

PyObject* get_view(PyObject* self, void* /*closure*/) try {
    auto& items = *reinterpret_cast<Items*>(self);
    return items.owned() != nullptr ? Py_NewRef(items.view) : PyErr_Format(PyExc_AttributeError, "_value");
} catch (const std::exception&) {
    return PyErr_NoMemory();
}

int set_view(PyObject* self, PyObject* view, void* /*closure*/) {
    if (view == nullptr || !nb::isinstance<OwnedView>(view)) {
        PyErr_SetString(PyExc_TypeError, "an array holds a View");
        return -1;
    }
    reinterpret_cast<Items*>(self)->set_view(Py_NewRef(view));
    return 0;
}

PyObject* get_is_scalar(PyObject* self, void* /*closure*/) {
    return Py_NewRef(reinterpret_cast<Items*>(self)->is_scalar ? Py_True : Py_False);
}

int set_is_scalar(PyObject* self, PyObject* flag, void* /*closure*/) {
    reinterpret_cast<Items*>(self)->is_scalar = flag == Py_True;
    return 0;
}

void free_object(PyObject* self) {
    PyTypeObject* type = Py_TYPE(self);
    type->tp_free(self);
    Py_DECREF(type);
}

void free_items(PyObject* self) {
    reinterpret_cast<Items*>(self)->set_view(nullptr);
    free_object(self);
}

/// These give an array of the model's class, or null to leave the call to Python.
PyObject* array_like(Items& model, AnyExpr value, bool is_scalar = false) {
    if (!detail::stand_for_array(value)) return nullptr;
    PyTypeObject* type = Py_TYPE(&model.head);
    auto* made = reinterpret_cast<Items*>(type->tp_alloc(type, 0));
    if (made == nullptr) throw nb::python_error();
    std::construct_at(&made->expression, std::move(value));
    made->is_expression = true;
    made->is_scalar = is_scalar;
    return &made->head;
}

PyObject* array_like(Items& model, const AnyView& view) {
    nb::object own = nb::cast(OwnedView{model.owned()->owner, view});
    PyTypeObject* type = Py_TYPE(&model.head);
    auto* made = reinterpret_cast<Items*>(type->tp_alloc(type, 0));
    if (made == nullptr) throw nb::python_error();
    made->view = own.release().ptr();
    return &made->head;
}

AnyExpr expression_in(Items& items) {
    if (items.is_expression) return items.expression;
    AnyView& view = items.owned()->view;
    detail::narrow(view);
    return view;
}

using Given = std::span<PyObject* const>;

struct Shortcut {
    PyObject head;
    vectorcallfunc call;
    PyObject* dictionary;
    PyObject* weak_references;
    PyObject* general;
    const Operation* operation;
    bool is_reflected;

    PyObject* elementwise(Given given) const {
        std::array<AnyExpr, 3> operands;
        if (given.size() > operands.size()) return nullptr;
        Items* model = nullptr;
        for (std::size_t i = 0; i < given.size(); ++i) {
            PyObject* each = given[is_reflected ? given.size() - 1 - i : i];
            if (PyFloat_CheckExact(each) || PyLong_CheckExact(each) || PyComplex_CheckExact(each)) {
                operands[i] = number_of(each).value();
            } else if (Items* items = items_of(each)) {
                operands[i] = expression_in(*items);
                if (model == nullptr) model = items;
            } else {
                return nullptr;
            }
        }
        if (model == nullptr) return nullptr;
        AnyExpr result = AnyExpr::call(operation->name, std::span(operands).first(given.size()));
        const bool is_scalar = result.shape().rank() == 0;
        return array_like(*model, std::move(result), is_scalar);
    }

    /// Takes an array, then its axis as an `int`, and perhaps `keepdims`.
    PyObject* reduction(Given given, PyObject* names) const {
        const std::size_t named = names != nullptr ? PyTuple_GET_SIZE(names) : 0;
        Items* items = !given.empty() ? items_of(given[0]) : nullptr;
        std::array<Value, 3> values;
        std::array<std::string_view, 2> keywords;
        if (items == nullptr || given.size() + named > values.size() || operation->parameters.size() < 2 ||
            operation->parameters[1].name != "axis")
            return nullptr;
        bool has_axis = false;
        for (std::size_t i = 1; i < given.size() + named; ++i) {
            PyObject* each = given.data()[i];
            std::string_view name = "axis";
            if (names != nullptr && i >= given.size()) {
                name = keywords.at(i - given.size()) =
                    nb::cast<std::string_view>(nb::handle(PyTuple_GET_ITEM(names, i - given.size())));
            }
            if (name == "axis" ? !PyLong_CheckExact(each) : name != "keepdims" || !PyBool_Check(each))
                return nullptr;
            has_axis = has_axis || name == "axis";
            values.at(i) = number_of(each).value();
        }
        if (!has_axis) return nullptr;
        values[0] = expression_in(*items);
        const std::vector<Value> results = (*operation)(std::span(values).first(given.size() + named),
                                                        std::span(keywords).first(named), call_options());
        const auto* result = results.size() == 1 ? results[0].get_if<AnyExpr>() : nullptr;
        return result != nullptr ? array_like(*items, *result) : nullptr;
    }

    /// A lone `int` takes a row, which Python keeps track of, and a result of rank 0 may be a scalar.
    PyObject* subscript(Given given) const {
        Items* items = given.size() == 2 ? items_of(given[0]) : nullptr;
        if (items == nullptr || items->is_scalar || PyLong_CheckExact(given[1])) return nullptr;
        const Given keys = PyTuple_CheckExact(given[1])
                               ? Given(&PyTuple_GET_ITEM(given[1], 0), PyTuple_GET_SIZE(given[1]))
                               : given.last(1);
        const auto is_plain = [](PyObject* part) { return part == Py_None || PyLong_CheckExact(part); };
        std::vector<Value> values;
        values.reserve(1 + keys.size());
        values.emplace_back(items->owned()->view);
        for (PyObject* key : keys) {
            const auto* slice = PySlice_Check(key) ? reinterpret_cast<PySliceObject*>(key) : nullptr;
            if (slice != nullptr ? !is_plain(slice->start) || !is_plain(slice->stop) || !is_plain(slice->step)
                                 : !is_plain(key) && key != Py_Ellipsis)
                return nullptr;
            values.push_back(value_of(key));
        }
        const std::vector<Value> results = (*operation)(values, {}, call_options());
        const auto* view = results[0].get_if<AnyView>();
        return view != nullptr && view->shape().rank() != 0 ? array_like(*items, *view) : nullptr;
    }
};

PyObject* call_shortcut(PyObject* object, PyObject* const* arguments, std::size_t count, PyObject* names) {
    const auto& self = *reinterpret_cast<Shortcut*>(object);
    const Given given(arguments, PyVectorcall_NARGS(count));
    try {
        PyObject* result = nullptr;
        if (self.operation->kind == Operation::Kind::reduction) {
            result = self.reduction(given, names);
        } else if (names == nullptr) {
            result = self.operation->kind == Operation::Kind::elementwise ? self.elementwise(given)
                                                                          : self.subscript(given);
        }
        if (result != nullptr) return result;
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the general path raises it again
    }
    return PyObject_Vectorcall(self.general, arguments, count, names);
}

PyObject* bind_shortcut(PyObject* self, PyObject* instance, PyObject* /*type*/) {
    return instance == nullptr || instance == Py_None ? Py_NewRef(self) : PyMethod_New(self, instance);
}

/// It is pickled by its name, as a function is.
PyObject* reduce_shortcut(PyObject* self, PyObject* /*none*/) {
    return PyObject_GetAttrString(self, "__qualname__");
}

PyObject* print_shortcut(PyObject* self) { return PyObject_Repr(reinterpret_cast<Shortcut*>(self)->general); }

void free_shortcut(PyObject* object) {
    auto& self = *reinterpret_cast<Shortcut*>(object);
    PyObject_ClearWeakRefs(object);
    Py_XDECREF(self.dictionary);
    Py_XDECREF(self.general);
    free_object(object);
}

template <class T>
PyType_Slot slot(int which, T* pointer) {
    return {which, reinterpret_cast<void*>(pointer)};
}

/// The types are plain CPython's, since nanobind's instances cost as much as the rest of an operator.
PyTypeObject* make_type(const char* name, std::size_t bytes, unsigned long flags,
                        std::vector<PyType_Slot> slots) {
    slots.emplace_back();
    PyType_Spec spec{name, static_cast<int>(bytes), 0, static_cast<unsigned>(Py_TPFLAGS_DEFAULT | flags),
                     slots.data()};
    PyObject* type = PyType_FromSpec(&spec);
    if (type == nullptr) throw nb::python_error();
    return reinterpret_cast<PyTypeObject*>(type);
}

PyTypeObject* make_shortcut_type() {
    static PyMemberDef members[] = {
        {"__vectorcalloffset__", T_PYSSIZET, offsetof(Shortcut, call), READONLY, nullptr},
        {"__dictoffset__", T_PYSSIZET, offsetof(Shortcut, dictionary), READONLY, nullptr},
        {"__weaklistoffset__", T_PYSSIZET, offsetof(Shortcut, weak_references), READONLY, nullptr},
        {}};
    static PyGetSetDef properties[] = {
        {"__dict__", PyObject_GenericGetDict, PyObject_GenericSetDict, nullptr, nullptr}, {}};
    static PyMethodDef methods[] = {{"__reduce__", reduce_shortcut, METH_NOARGS, nullptr}, {}};
    return make_type(
        "clave._core.Shortcut", sizeof(Shortcut),
        Py_TPFLAGS_HAVE_VECTORCALL | Py_TPFLAGS_METHOD_DESCRIPTOR | Py_TPFLAGS_IMMUTABLETYPE |
            Py_TPFLAGS_DISALLOW_INSTANTIATION,
        {slot(Py_tp_call, PyVectorcall_Call), slot(Py_tp_descr_get, bind_shortcut),
         slot(Py_tp_repr, print_shortcut), slot(Py_tp_dealloc, free_shortcut), slot(Py_tp_members, members),
         slot(Py_tp_getset, properties), slot(Py_tp_methods, methods)});
}

nb::object make_shortcut(const Operation& operation, nb::object general, bool is_reflected) {
    static PyTypeObject* const type = make_shortcut_type();
    if (operation.kind != Operation::Kind::elementwise && operation.kind != Operation::Kind::reduction &&
        operation.name != "subscript")
        return general;
    auto* made = reinterpret_cast<Shortcut*>(type->tp_alloc(type, 0));
    if (made == nullptr) throw nb::python_error();
    made->call = call_shortcut;
    made->general = general.release().ptr();
    made->operation = &operation;
    made->is_reflected = is_reflected;
    return nb::steal(&made->head);
}

}  // namespace

void bind_shortcuts(nb::module_& module) {
    static PyGetSetDef properties[] = {{"_value", get_view, set_view, nullptr, nullptr},
                                       {"_is_scalar", get_is_scalar, set_is_scalar, nullptr, nullptr},
                                       {}};
    items_type = make_type("clave._core.Items", sizeof(Items), Py_TPFLAGS_BASETYPE,
                           {slot(Py_tp_dealloc, free_items), slot(Py_tp_getset, properties)});
    module.attr("Items") = nb::handle(reinterpret_cast<PyObject*>(items_type));
    module.def("shortcut", make_shortcut);
}

}  // namespace clave::python
