#pragma once

// Drivers do not say how a kernel reads or writes an image, so that is found in its source.

#include <clave/dtype.hpp>

#include "kernel/tokens.hpp"

#include <cstddef>
#include <map>
#include <set>
#include <string_view>
#include <vector>

namespace clave::detail {

struct ImageUse {
    /// Which of float32, int32 and uint32 its pixels are taken as; none if that is not known.
    std::set<ScalarType> pixel_types{};
    /// Whether there are several, and no condition chooses between them.
    bool mixes_types = false;
    /// Whether it is read as integers through one of the source's own linear samplers. Where a condition
    /// chooses between samplers, none of them counts, here or below.
    bool filters_integers = false;
    /// The parameters through which it is read as integers.
    std::set<std::size_t> integer_samplers{};
    /// Whether it is never read or written, so that any type will do. Not kept in the cache.
    bool ignores_pixels = false;
};

/// Follows images and samplers from a kernel's parameters, through the functions that it calls.
class ImageTracer {
public:
    /// The tokens have no attributes, and must outlive this.
    explicit ImageTracer(Tokens tokens);

    ImageUse trace(std::string_view kernel, std::size_t parameter) const;

private:
    /// The index of the kernel's parameter that a name stands for, or one of these.
    using Value = std::size_t;
    static constexpr Value other = -1;
    static constexpr Value linear_sampler = -2;
    using Scope = std::map<std::string_view, Value>;

    struct Function {
        std::vector<std::string_view> parameters;
        Tokens body;
    };
    struct Call {
        std::string_view function;
        std::vector<Value> arguments;
        bool is_conditional = false;
        friend auto operator<=>(const Call&, const Call&) = default;
    };

    Value value_of(Tokens expression, const Scope& locals) const;
    std::vector<Call> calls_in(const Function& function, const Call& caller) const;

    std::multimap<std::string_view, Function> functions_;
    Scope globals_{{"CLK_FILTER_LINEAR", linear_sampler}};
};

}  // namespace clave::detail
