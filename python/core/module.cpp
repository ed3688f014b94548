// The module itself: its errors, and the conversions that every part needs.

#include "binding.hpp"

#include <clave/call.hpp>
#include <clave/solvers.hpp>

#include <chrono>
#include <csignal>
#include <thread>

namespace clave::python {
namespace {

nb::object make_error(const char* kind, const Error& error) {
    return nb::module_::import_("clave._errors").attr(kind)(text_of(error.what()));
}

nb::object python_error(const std::exception_ptr& thrown) {
    try {
        std::rethrow_exception(thrown);
    } catch (const CheckError& error) {
        return make_error("CheckError", error);
    } catch (const SubscriptError& error) {
        return make_error("SubscriptError", error);
    } catch (const LinAlgError& error) {
        return make_error("LinAlgError", error);
    } catch (const UsageError& error) {
        return make_error("UsageError", error);
    } catch (const BuildError& error) {
        return make_error("BuildError", error);
    } catch (const DeviceError& error) {
        nb::object made = make_error("DeviceError", error);
        made.attr("status") = error.status();
        return made;
    } catch (const OutOfMemory& error) {
        return make_error("OutOfMemory", error);
    } catch (const FileError& error) {
        return make_error("FileError", error);
    } catch (const Error& error) {
        return make_error("Error", error);
    }
}

/// Python gives signals to this thread alone.
unsigned long main_thread = 0;

/// Runs no Python code, which could call Clave in the middle of a call. So a handler of the program's own
/// has its turn when the call returns, as with NumPy.
void raise_on_ctrl_c() {
    const nb::gil_scoped_acquire gil;
    const auto signals = nb::steal(PyImport_GetModule(nb::str("_signal").ptr()));
    if (!signals || !signals.attr("getsignal")(SIGINT).is(signals.attr("default_int_handler"))) return;
    if (PyOS_InterruptOccurred() == 0) return;
    PyErr_SetNone(PyExc_KeyboardInterrupt);
    throw nb::python_error();
}

}  // namespace

Unlocked::Unlocked() : interrupts_(PyThread_get_thread_ident() == main_thread ? raise_on_ctrl_c : nullptr) {}

Released::Released() : state(PyEval_SaveThread()) {}

Released::~Released() {
    try {
        PyEval_RestoreThread(state);
    } catch (...) {
        // At exit, Python before 3.14 ends a daemon thread by unwinding it from here, which would abort.
        for (;;) std::this_thread::sleep_for(std::chrono::hours(1));
    }
}

HostBytes::HostBytes(nb::handle array, bool writable) {
    if (PyObject_GetBuffer(array.ptr(), &buffer_, writable ? PyBUF_WRITABLE : PyBUF_SIMPLE) != 0)
        throw nb::python_error();
}

std::optional<Number> number_of(nb::handle value) {
    PyObject* object = value.ptr();
    if (value.type().ptr() == variable_type) {
        const nb::object own = value.attr("_for_core")();
        return nb::isinstance<Number>(own) ? nb::cast<Number>(own) : number_of(own);
    }
    if (PyBool_Check(object)) return Number(object == Py_True);
    if (!PyLong_Check(object)) {
        if (PyComplex_Check(object))
            return Number(std::complex(PyComplex_RealAsDouble(object), PyComplex_ImagAsDouble(object)));
        return PyFloat_Check(object) ? std::optional<Number>(PyFloat_AsDouble(object)) : std::nullopt;
    }
    int overflow = 0;
    const std::int64_t whole = PyLong_AsLongLongAndOverflow(object, &overflow);
    if (overflow == 0) return Number(whole);
    const std::uint64_t wide = PyLong_AsUnsignedLongLong(object);
    if (PyErr_Occurred() == nullptr) return Number(wide);
    PyErr_Clear();
    const double rounded = PyLong_AsDouble(object);
    if (PyErr_Occurred() != nullptr) throw nb::python_error();
    return Number(rounded);
}

nb::str text_of(std::string_view text) {
    return nb::steal<nb::str>(
        PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "backslashreplace"));
}

}  // namespace clave::python

NB_MODULE(_core, module) {
    using namespace clave::python;
    nb::set_leak_warnings(false);  // arrays may be alive at exit, as in C++
    main_thread =
        nb::cast<unsigned long>(nb::module_::import_("threading").attr("main_thread")().attr("ident"));
    nb::register_exception_translator([](const std::exception_ptr& thrown, void* /*payload*/) {
        const nb::object error = python_error(thrown);
        PyErr_SetObject(error.type().ptr(), error.ptr());
    });
    // NumPy has loaded one already, and a second would bring its own threads.
    clave::detail::prefer_lapack(
        nb::cast<nb::bytes>(nb::module_::import_("os").attr("fsencode")(
                                nb::module_::import_("numpy.linalg._umath_linalg").attr("__file__")))
            .c_str());
    module.def("version", &clave::version);
    bind_types(module);
    bind_devices(module);
    bind_arrays(module);
    bind_transfers(module);
    bind_dlpack(module);
    bind_registry(module);
    bind_shortcuts(module);
    bind_geometry(module);
    bind_files(module);
    bind_kernels(module);
    bind_tapes(module);
}
