#pragma once

// What the parts of `clave._core` share. That module is private: the package `clave` gives it its manners.

#include <clave/call.hpp>
#include <clave/compute.hpp>
#include <clave/interrupt.hpp>

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace clave::python {

namespace nb = nanobind;

using Counts = std::vector<std::uint64_t>;

/// Lets other Python threads run for as long as it lives.
struct Released {
    Released();
    Released(const Released&) = delete;
    Released& operator=(const Released&) = delete;
    ~Released();

    PyThreadState* state;
};

/// The same, and lets Ctrl-C end a long call.
class Unlocked {
public:
    Unlocked();

private:
    Released gil_;
    InterruptScope interrupts_;
};

/// For every call that may compile or wait. It must touch no Python object.
inline constexpr nb::call_guard<Unlocked> unlocked;

/// The memory of a contiguous NumPy array.
class HostBytes {
public:
    HostBytes(nb::handle array, bool writable);
    HostBytes(const HostBytes&) = delete;
    HostBytes& operator=(const HostBytes&) = delete;
    ~HostBytes() { PyBuffer_Release(&buffer_); }

    template <class T = std::byte>
    std::span<T> items() const {
        return {static_cast<T*>(buffer_.buf), static_cast<std::size_t>(buffer_.len) / sizeof(T)};
    }

private:
    Py_buffer buffer_{};
};

/// What a Python array holds.
struct OwnedView {
    /// A copy for a call to use, which may then release the GIL.
    AnyView narrowed() {
        detail::narrow(view);
        return view;
    }

    nb::object owner;  ///< what must outlive an adopted buffer
    AnyView view;
};

/// Releases the GIL if the value has to run at once.
AnyView pending_view(AnyExpr value);

/// `clave._variables.Variable`, which stands for a number while a function is traced.
inline PyObject* variable_type = nullptr;

/// Nothing unless it is a Python `bool`, `int`, `float` or `complex`, or a variable. An `int` beyond 64 bits
/// becomes a double.
std::optional<Number> number_of(nb::handle value);

/// `clave._operands.argument` brings every other object to one of the forms that this takes.
Value value_of(nb::handle given, bool narrows = true);

inline CallOptions call_options() { return {.promotion = {}, .source_type = ScalarType::float32}; }

inline std::string string_of(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

/// For text from a driver or a file, which need not be UTF-8.
nb::str text_of(std::string_view text);

inline Counts counts_of(const Shape& shape) { return {shape.begin(), shape.end()}; }

void bind_types(nb::module_& module);
void bind_devices(nb::module_& module);
void bind_arrays(nb::module_& module);
void bind_transfers(nb::module_& module);
void bind_dlpack(nb::module_& module);
void bind_registry(nb::module_& module);
void bind_shortcuts(nb::module_& module);
void bind_geometry(nb::module_& module);
void bind_files(nb::module_& module);
void bind_kernels(nb::module_& module);
void bind_tapes(nb::module_& module);

}  // namespace clave::python

/// An `AnyView` crosses as an `OwnedView`.
template <>
struct nanobind::detail::type_caster<clave::AnyView> {
    using OwnedView = clave::python::OwnedView;
    NB_TYPE_CASTER(clave::AnyView, make_caster<OwnedView>::Name)

    bool from_python(handle source, std::uint32_t /*flags*/, cleanup_list* /*cleanup*/) noexcept try {
        if (!isinstance<OwnedView>(source)) return false;
        value = inst_ptr<OwnedView>(source)->narrowed();
        return true;
    } catch (...) {
        return false;
    }

    static handle from_cpp(clave::AnyView view, rv_policy /*policy*/, cleanup_list* cleanup) noexcept {
        return make_caster<OwnedView>::from_cpp(OwnedView{{}, std::move(view)}, rv_policy::move, cleanup);
    }
};
