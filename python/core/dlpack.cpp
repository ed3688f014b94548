// DLPack's capsules. What goes into one, and what becomes of one, is for `clave._dlpack` to decide.

#include "binding.hpp"

#include <clave/opencl.hpp>

#include <nanobind/ndarray.h>
#include <nanobind/stl/tuple.h>

#include <memory>
#include <tuple>

namespace clave::python {
namespace {

using Steps = std::vector<std::int64_t>;
using DlpackDevice = std::pair<std::int32_t, std::int32_t>;
using DlpackType = std::tuple<std::uint8_t, std::uint8_t, std::uint16_t>;

// nanobind declares `DLTensor`, but keeps the two structs around it to itself.

/// `DLManagedTensor`.
struct LegacyTensor {
    static constexpr const char* name = "dltensor";
    static constexpr const char* used_name = "used_dltensor";

    nb::dlpack::dltensor tensor;
    void* context = nullptr;
    void (*deleter)(LegacyTensor*) = nullptr;
};

/// `DLManagedTensorVersioned`.
struct VersionedTensor {
    static constexpr const char* name = "dltensor_versioned";
    static constexpr const char* used_name = "used_dltensor_versioned";

    std::uint32_t major = 1;
    std::uint32_t minor = 0;
    void* context = nullptr;
    void (*deleter)(VersionedTensor*) = nullptr;
    std::uint64_t flags = 0;
    nb::dlpack::dltensor tensor;
};

/// A tensor of Clave's, with all that it points to.
template <class Managed>
struct Exported {
    /// A consumer may call this on any thread, and even after Python has ended.
    static void release(Managed* managed) {
        if (const nb::detail::cleanup_guard gil{}) delete static_cast<Exported*>(managed->context);
    }

    /// A consumer renames the capsule, and then releases the tensor itself.
    static void release_unless_taken(PyObject* capsule) {
        if (PyCapsule_IsValid(capsule, Managed::name) == 0) return;
        const nb::error_scope keeps_exception;
        release(static_cast<Managed*>(PyCapsule_GetPointer(capsule, Managed::name)));
    }

    Managed managed;
    Steps shape;
    Steps strides;
    nb::object owner;
};

template <class Managed>
nb::object capsule_of(Managed managed, Steps shape, Steps strides, nb::object owner) {
    auto own =
        std::make_unique<Exported<Managed>>(managed, std::move(shape), std::move(strides), std::move(owner));
    own->managed.context = own.get();
    own->managed.deleter = Exported<Managed>::release;
    own->managed.tensor.ndim = static_cast<std::int32_t>(own->shape.size());
    own->managed.tensor.shape = own->shape.data();
    own->managed.tensor.strides = own->strides.data();
    PyObject* capsule = PyCapsule_New(&own->managed, Managed::name, Exported<Managed>::release_unless_taken);
    if (capsule == nullptr) throw nb::python_error();
    std::ignore = own.release();
    return nb::steal(capsule);
}

/// A legacy capsule if there are no flags.
nb::object make_capsule(nb::object owner, DlpackDevice device, DlpackType type, std::uintptr_t data,
                        std::uint64_t byte_offset, Steps shape, Steps strides,
                        std::optional<std::uint64_t> flags) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): Python holds addresses as integers
    const nb::dlpack::dltensor tensor{.data = reinterpret_cast<void*>(data),
                                      .device = {device.first, device.second},
                                      .dtype = {std::get<0>(type), std::get<1>(type), std::get<2>(type)},
                                      .byte_offset = byte_offset};
    const auto wrap = [&](auto managed) {
        return capsule_of(managed, std::move(shape), std::move(strides), std::move(owner));
    };
    return flags ? wrap(VersionedTensor{.flags = *flags, .tensor = tensor}) : wrap(LegacyTensor{tensor});
}

/// The tensor of a capsule, which goes back to its producer when this ends.
class TakenTensor {
public:
    explicit TakenTensor(nb::handle capsule) {
        if (auto* versioned = take<VersionedTensor>(capsule)) {
            if (versioned->major != 1) {
                throw nb::buffer_error(("from_dlpack: the tensor is of DLPack " +
                                        std::to_string(versioned->major) + ", and Clave reads only 0 and 1")
                                           .c_str());
            }
            flags = versioned->flags;
            tensor = versioned->tensor;
        } else if (auto* legacy = take<LegacyTensor>(capsule)) {
            tensor = legacy->tensor;
        } else {
            throw nb::buffer_error("from_dlpack: __dlpack__ gave no DLPack capsule, or one that was used");
        }
    }
    TakenTensor(const TakenTensor&) = delete;
    TakenTensor& operator=(const TakenTensor&) = delete;
    /// The producer may use the buffer again, so the work on it must have ended.
    ~TakenTensor() {
        if (!user_) return;
        try {
            const Released others_run;
            user_.finish();
        } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): a destructor can tell nobody
        }
    }

    Steps shape() const { return {tensor.shape, tensor.shape + tensor.ndim}; }
    std::optional<Steps> strides() const {
        if (tensor.strides == nullptr) return std::nullopt;
        return Steps(tensor.strides, tensor.strides + tensor.ndim);
    }
    cl_mem buffer() const { return static_cast<cl_mem>(tensor.data); }

    OwnedView adopt(const Device& device, DType dtype, const Counts& shape, const Steps& strides) {
        const AnyView view = detail::adopt_strided(device, buffer(), dtype, Shape(shape), strides,
                                                   tensor.byte_offset / dtype.size());
        user_ = device;
        return {nb::find(*this), view};
    }

    nb::dlpack::dltensor tensor;
    std::uint64_t flags = 0;
    nb::object owner = nb::none();  ///< what `make_capsule` was given, if it made the capsule

private:
    template <class Managed>
    Managed* take(nb::handle capsule) {
        if (PyCapsule_IsValid(capsule.ptr(), Managed::name) == 0) return nullptr;
        auto* managed = static_cast<Managed*>(PyCapsule_GetPointer(capsule.ptr(), Managed::name));
        PyCapsule_SetName(capsule.ptr(), Managed::used_name);
        managed_.reset(managed, [](Managed* same) {
            const nb::error_scope keeps_exception;
            if (same->deleter != nullptr) same->deleter(same);
        });
        if (managed->deleter == Exported<Managed>::release)
            owner = static_cast<Exported<Managed>*>(managed->context)->owner;
        return managed;
    }

    std::shared_ptr<void> managed_;
    Device user_;
};

}  // namespace

void bind_dlpack(nb::module_& module) {
    using detail::Loan;
    nb::class_<Loan>(module, "Loan")
        .def_static("of", detail::lend, unlocked)
        .def_prop_ro("buffer", [](const Loan& loan) { return reinterpret_cast<std::uintptr_t>(loan.buffer); })
        .def_prop_ro("offset", [](const Loan& loan) { return loan.layout.offset; })
        .def_prop_ro("strides", [](const Loan& loan) {
            return Steps(loan.layout.strides, loan.layout.strides + loan.layout.shape.rank());
        });

    using Self = const TakenTensor&;
    nb::class_<TakenTensor>(module, "Tensor")
        .def(nb::init<nb::handle>())
        .def_prop_ro("device_type", [](Self self) { return self.tensor.device.device_type; })
        .def_prop_ro("dtype",
                     [](Self self) {
                         const nb::dlpack::dtype type = self.tensor.dtype;
                         return DlpackType(type.code, type.bits, type.lanes);
                     })
        .def_prop_ro("data", [](Self self) { return reinterpret_cast<std::uintptr_t>(self.tensor.data); })
        .def_prop_ro("byte_offset", [](Self self) { return self.tensor.byte_offset; })
        .def_prop_ro("shape", &TakenTensor::shape)
        .def_prop_ro("strides", &TakenTensor::strides)
        .def_ro("flags", &TakenTensor::flags)
        .def_ro("owner", &TakenTensor::owner)
        .def("is_in_context_of",
             [](Self self, const Device& device) { return detail::is_in_context_of(device, self.buffer()); })
        .def("adopt", &TakenTensor::adopt);
    module.def("make_capsule", make_capsule);
}

}  // namespace clave::python
