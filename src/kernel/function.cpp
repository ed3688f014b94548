// Users' functions for expressions.

#include <clave/function.hpp>

#include "core/fail.hpp"
#include "core/message.hpp"
#include "core/text.hpp"
#include "evaluate/evaluate.hpp"
#include "graph/user_function.hpp"
#include "kernel/source.hpp"
#include "runtime/disk_cache.hpp"

#include <array>

namespace clave {

using detail::fail;

AnyFunction::AnyFunction(std::string_view source, std::string_view name, DType result,
                         std::span<const DType> parameters) {
    if (!detail::is_identifier(name))
        fail("Function: '{}' is not a function's name; give the source first, then the name",
             detail::excerpt(name));
    if (parameters.empty() || parameters.size() > detail::most_operands) {
        fail("{}: a Function has 1 to {} parameters, not {}", name, detail::most_operands, parameters.size());
    }
    detail::require_source_size(name, source.size());
    if (source.find('\0') != std::string_view::npos)
        fail<BuildError>("{}: the source holds zero bytes, so it is not text", name);
    auto function = std::make_shared<detail::UserFunction>();
    function->source = detail::without_bom(source);
    function->name = name;
    function->result = result;
    function->parameters.assign(parameters.begin(), parameters.end());
    const auto require_named = [name](DType dtype) {
        if (dtype.scalar() == ScalarType::structure && !dtype.has_fields())
            fail("{}: declare the {} with CLAVE_STRUCT", name, dtype);
    };
    require_named(result);
    for (const DType dtype : parameters) require_named(dtype);

    const std::string code = detail::without_comments(source);
    for (std::string_view rest = code; !rest.empty();) {
        const std::string_view line = detail::trim(detail::take_line(rest));
        const auto words = detail::split(line, "# \t(\"<");
        if (!line.starts_with('#') || words.size() < 2) continue;
        if (words[0] == "include")
            fail("{}: a Function's source cannot #include; put the header's text before it", name);
        if ((words[0] == "define" || words[0] == "undef") && detail::is_identifier(words[1]))
            function->macros.emplace_back(words[1]);
    }
    // The prototype alone does not tell a half from a float, or a complex number from a vector.
    std::string types = function->struct_definitions() + function->prototype() + result.name();
    for (const DType dtype : parameters) types += ' ' + dtype.name();
    function->id = detail::digest(std::array<std::string_view, 2>{source, types});
    function_ = std::move(function);
}

AnyExpr AnyFunction::operator()(std::span<const AnyExpr> operands) const {
    if (!function_) fail("the Function is default-constructed or moved from");
    return detail::apply(function_, operands);
}

}  // namespace clave
