#pragma once

// A handle is a key of one table, so that no number that a caller passes is ever followed as a pointer.

#include <clave/any_array.hpp>

#include "c_api/status.hpp"

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string_view>
#include <type_traits>
#include <utility>

namespace clave {
class AnySparseMatrix;
}

namespace clave::c_api {

/// An array or a view. The lock keeps growth on one thread from tearing what another reads.
class HeldArray {
public:
    explicit HeldArray(AnyArray array) : array_(std::move(array)) {}
    explicit HeldArray(AnyView view) : view_(std::move(view)) {}

    AnyView view() {
        const std::scoped_lock lock(mutex_);
        return view_ ? *view_ : array_.view();
    }
    void change_size(const auto& change) {
        const std::scoped_lock lock(mutex_);
        if (view_) fail("a view cannot change its size; clave_array_clone gives an array that can");
        change(array_);
    }

private:
    std::mutex mutex_;
    AnyArray array_;
    std::optional<AnyView> view_;
};

class ArgumentList;

/// The C type of a handle on a `T`.
template <class T>
constexpr std::string_view kind_of() {
    if constexpr (std::is_same_v<T, Device>) return "clave_device";
    if constexpr (std::is_same_v<T, HeldArray>) return "clave_array";
    if constexpr (std::is_same_v<T, AnyMapping>) return "clave_mapping";
    if constexpr (std::is_same_v<T, AnySparseMatrix>) return "clave_sparse";
    if constexpr (std::is_same_v<T, Program>) return "clave_program";
    if constexpr (std::is_same_v<T, ArgumentList>) return "clave_args";
}

std::int32_t add_handle(std::string_view kind, std::shared_ptr<void> object);
std::shared_ptr<void> find_handle(std::string_view kind, std::int32_t handle, std::string_view parameter);
void remove_handle(std::string_view kind, std::int32_t handle, std::string_view parameter);

/// Makes a `T` and gives its handle.
template <class T, class... Args>
std::int32_t hold(Args&&... args) {
    return add_handle(kind_of<T>(), std::make_shared<T>(std::forward<Args>(args)...));
}

/// A share in the object, which outlasts a release by another thread. `parameter` names it in an error.
template <class T>
std::shared_ptr<T> held(std::int32_t handle, std::string_view parameter) {
    return std::static_pointer_cast<T>(find_handle(kind_of<T>(), handle, parameter));
}

/// The whole of a `_release` function.
template <class T>
std::int32_t release(const char* function, std::int32_t handle, std::string_view parameter) noexcept {
    return guarded(function, [&] { remove_handle(kind_of<T>(), handle, parameter); });
}

inline Device device_of(clave_device device) { return *held<Device>(device, "device"); }

inline AnyView view_of(clave_array array, std::string_view parameter = "array") {
    return held<HeldArray>(array, parameter)->view();
}

}  // namespace clave::c_api
