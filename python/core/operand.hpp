#pragma once

#include <clave/any_expr.hpp>

#include <nanobind/nanobind.h>

#include <functional>
#include <memory>
#include <span>
#include <vector>

namespace clave::python {

class Value;

/// An expression on its way through Python to an operation. Meanwhile another thread may write an input of a
/// pending value within it, which that value then no longer needs. So it is settled only as the call begins.
class Operand {
public:
    using Builder = std::function<AnyExpr(std::span<const AnyExpr>)>;

    explicit Operand(AnyExpr fixed) : built_(std::move(fixed)) {}
    explicit Operand(const std::shared_ptr<Value>& value);
    Operand(std::vector<Operand> parts, Builder build);

    DType dtype() const { return built_.dtype(); }
    /// The expression as things stand now.
    AnyExpr current() const;
    /// Holds up writes to the inputs of its pending values while the result lives. Empty if there are none.
    std::shared_ptr<void> lease() const;

private:
    AnyExpr built_;
    std::vector<std::shared_ptr<Value>> pending_;  ///< when it was built
    std::function<AnyExpr()> rebuild_;
};

}  // namespace clave::python

/// A parameter that is an `AnyExpr` takes an `Operand`, with a lease for the length of the call.
template <>
struct nanobind::detail::type_caster<clave::AnyExpr> {
    using Operand = clave::python::Operand;
    NB_TYPE_CASTER(clave::AnyExpr, make_caster<Operand>::Name)

    bool from_python(handle source, std::uint32_t /*flags*/, cleanup_list* cleanup) noexcept try {
        if (!isinstance<Operand>(source)) return false;
        const Operand& operand = *inst_ptr<Operand>(source);
        value = operand.current();
        if (std::shared_ptr<void> lease = operand.lease()) {
            const auto end = [](void* held) noexcept { delete static_cast<std::shared_ptr<void>*>(held); };
            cleanup->append(capsule(new std::shared_ptr<void>(std::move(lease)), end).release().ptr());
        }
        return true;
    } catch (...) {
        return false;
    }

    static handle from_cpp(const clave::AnyExpr& fixed, rv_policy /*policy*/,
                           cleanup_list* cleanup) noexcept {
        return make_caster<Operand>::from_cpp(Operand(fixed), rv_policy::move, cleanup);
    }
};
