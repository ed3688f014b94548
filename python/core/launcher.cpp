#include "launcher.hpp"

#include <array>

namespace clave::python {
namespace {

/// For a character of Python's `struct` module; `structure` where it is no number that Clave has.
ScalarType type_of_format(char format, Py_ssize_t bytes) {
    using enum detail::TypeKind;
    constexpr std::pair<std::string_view, detail::TypeKind> kinds[] = {
        {"?", boolean}, {"bhilq", signed_integer}, {"BHILQ", unsigned_integer}, {"fd", floating}};
    for (const auto& [characters, kind] : kinds) {
        if (characters.find(format) != std::string_view::npos) return detail::find_type(kind, 8 * bytes);
    }
    return ScalarType::structure;
}

/// A NumPy scalar or array of rank 0, in its own type.
std::optional<Number> numpy_number(nb::handle given) {
    Py_buffer buffer;
    if (PyObject_GetBuffer(given.ptr(), &buffer, PyBUF_RECORDS_RO) != 0) {
        PyErr_Clear();
        return std::nullopt;
    }
    const std::string_view format = buffer.ndim == 0 ? buffer.format : "";
    const DType dtype = format.size() == 1 ? type_of_format(format[0], buffer.len) : ScalarType::structure;
    const bool is_known = dtype.is_number();
    const std::optional<Number> number = is_known ? std::optional(Number(dtype, buffer.buf)) : std::nullopt;
    PyBuffer_Release(&buffer);
    return number;
}

bool take_count(nb::handle given, std::uint64_t& count) {
    int overflow = 0;
    const std::int64_t whole =
        PyLong_Check(given.ptr()) ? PyLong_AsLongLongAndOverflow(given.ptr(), &overflow) : -1;
    count = static_cast<std::uint64_t>(whole);
    return whole >= 0;
}

}  // namespace

Launcher::Launcher(Kernel kernel, Device device) : kernel_(std::move(kernel)), device_(std::move(device)) {
    for (const Parameter& parameter : kernel_.parameters()) names_.push_back(text_of(parameter.name));
}

void Launcher::launch(const nb::args& given, const nb::kwargs& named) const {
    const Range work = range(given);
    const std::vector<Arg> args = arguments(given, named);
    const Unlocked others_run;
    kernel_.launch(work, args);
}

double Launcher::time(const nb::args& given, const nb::kwargs& named) const {
    const Range work = range(given);
    const std::vector<Arg> args = arguments(given, named);
    const Unlocked others_run;
    return kernel_.time(work, args);
}

Range Launcher::range(const nb::args& given) const {
    const nb::handle work = given.empty() ? nb::none() : nb::handle(given[0]);
    std::array<std::uint64_t, 3> counts{};
    if (take_count(work, counts[0])) return counts[0];
    if (nb::tuple axes; nb::try_cast(work, axes) && axes.size() <= counts.size()) {
        std::size_t rank = 0;
        while (rank < axes.size() && take_count(axes[rank], counts[rank])) ++rank;
        if (rank == axes.size()) return Range(std::span(counts).first(rank));
    }
    return nb::cast<Range>(helpers_.attr("core_range")(work));
}

std::vector<Arg> Launcher::arguments(const nb::args& given, const nb::kwargs& named) const {
    const std::size_t in_order = given.size() - 1;
    const std::size_t count = in_order + named.size();
    std::vector<Arg> args;
    args.reserve(count);
    for (std::size_t i = 0; i < count; ++i) {
        nb::handle each;
        if (i < in_order) {
            each = given[i + 1];
        } else if (count == names_.size()) {
            each = PyDict_GetItem(named.ptr(), names_[i].ptr());
        }
        if (!each) helpers_.attr("refuse_keywords")(nb::find(*this), in_order, named);
        append(args, each);
    }
    return args;
}

void Launcher::append(std::vector<Arg>& args, nb::handle given) const {
    const std::size_t index = args.size();
    if (given.is_none() || index >= names_.size()) {
        args.emplace_back();  // the launch itself refuses an argument too many
    } else if (PyObject_TypeCheck(given.ptr(), reinterpret_cast<PyTypeObject*>(array_type_.ptr()))) {
        AnyView view = nb::cast<OwnedView&>(nb::getattr(given, value_name_), false).narrowed();
        if (view.shape().rank() == 0 && kernel_.parameters()[index].kind == ParameterKind::value) {
            append(args, given.attr("_host_item")());
        } else {
            args.emplace_back(std::move(view));
        }
    } else if (std::optional<Number> number = number_of(given)) {
        args.emplace_back(*number);
    } else if (const std::optional<Number> scalar = numpy_number(given)) {
        args.emplace_back(*scalar);
    } else {
        args.push_back(nb::cast<Arg>(helpers_.attr("argument")(nb::find(*this), index, given)));
    }
}

}  // namespace clave::python
