#pragma once

// Every operation by its name, with run-time types. Expression text, Python and C all come through here.
// <clave/clave.hpp> leaves this header out, to stay quick to compile.

#include <clave/error.hpp>
#include <clave/reduce.hpp>
#include <clave/sparse.hpp>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace clave {

/// Python's `...`, in a subscript.
struct Ellipsis {};

/// Python's `start:stop:step`.
struct Slice {
    std::optional<std::int64_t> start{};
    std::optional<std::int64_t> stop{};
    std::optional<std::int64_t> step{};
};

/// Plain numbers on the host, in row-major order: extents, axes, or the items of a small array.
struct List {
    Shape shape;
    std::vector<Number> items;
};

class Value;

/// A list that is no array of numbers, such as the arrays that `concat` joins.
struct Values {
    std::vector<Value> items;
};

/// An argument or a result. By default it is Python's `None`, which stands for a parameter's default.
class Value {
public:
    using None = std::monostate;
    using Variant = std::variant<None, Number, List, AnyExpr, AnyView, DType, Slice, Ellipsis, Reduction,
                                 AnyFunction, AnySparseMatrix, std::string, Values>;

    Value() = default;
    /// An array becomes a view of itself, and a typed object its run-time form.
    template <class X>
    requires(!std::is_same_v<std::remove_cvref_t<X>, Value>) Value(X&& value) {
        if constexpr (std::is_convertible_v<X, Number>) {
            variant_.emplace<Number>(value);
        } else if constexpr (std::is_convertible_v<X, AnyView>) {
            variant_ = static_cast<AnyView>(std::forward<X>(value));
        } else {
            variant_ = std::forward<X>(value);
        }
    }

    template <class T>
    bool is() const noexcept {
        return std::holds_alternative<T>(variant_);
    }
    /// Null if it holds something else.
    template <class T>
    const T* get_if() const noexcept {
        return std::get_if<T>(&variant_);
    }
    /// The items of an `AnyExpr` or an `AnyView`; refuses anything else.
    CLAVE_API AnyExpr expr() const;
    Variant& variant() noexcept { return variant_; }
    const Variant& variant() const noexcept { return variant_; }

private:
    Variant variant_;
};

/// What the languages differ in. The defaults are C's and expression text's types.
struct CallOptions {
    /// For sources, and for numbers and lists that meet no array. By default the best one.
    Device device{};
    /// Its `real` is also the type of the fractions in a list.
    Promotion promotion = ScalarType::float64;
    /// What a source makes when it is given no `dtype`. A device without doubles makes `float32`.
    ScalarType source_type = ScalarType::float64;
    /// If given, a random source that names no seed takes this one and advances it. Else it is refused.
    std::uint64_t* next_seed = nullptr;
    /// False has `sort`, `scatter` and their like give new arrays, and leave their arguments alone.
    bool in_place = true;
};

/// One entry of the registry. It lives as long as the library.
class CLAVE_API Operation {
public:
    enum class Kind : std::uint8_t { other, elementwise, source, reindex, reduction };

    struct Parameter {
        std::string_view name;
        std::string_view alias{};  ///< another keyword for it
        /// The default as Python spells it; empty if there is none.
        std::string_view fallback{};
        bool is_keyword_only = false;
        bool is_variadic = false;  ///< it takes the remaining positions, but for a last type
        bool is_output = false;    ///< a view that is to take the next result
        bool is_updated = false;   ///< likewise, but it is read too
    };

    /// Refuses an unknown name, and suggests the nearest.
    static const Operation& named(std::string_view name);
    /// In the order of their names.
    static std::vector<const Operation*> all();

    /// The last of the arguments go by the keywords. It may move from them. A result is an `AnyExpr` that has
    /// not run, an `AnyView` (of an argument, of the part of an output that was filled, or of a new array),
    /// or a sparse matrix.
    std::vector<Value> operator()(std::span<Value> arguments, std::span<const std::string_view> keywords = {},
                                  const CallOptions& options = {}) const;

    std::string_view name;
    std::string summary;
    Kind kind = Kind::other;
    std::vector<Parameter> parameters;

    Operation(const Operation&) = delete;
    Operation& operator=(const Operation&) = delete;

protected:
    Operation() = default;
    ~Operation() = default;
};

/// `call("sum", {x, 0, true}, {"keepdims"})` is Python's `sum(x, 0, keepdims=True)`.
inline std::vector<Value> call(std::string_view name, std::vector<Value> arguments,
                               const std::vector<std::string_view>& keywords = {},
                               const CallOptions& options = {}) {
    return Operation::named(name)(arguments, keywords, options);
}

}  // namespace clave
