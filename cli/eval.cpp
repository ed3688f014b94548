#include "commands.hpp"
#include "values.hpp"

#include <clave/error.hpp>
#include <clave/io.hpp>

#include <fmt/core.h>

namespace clave::cli {

void run_eval(const Device& device, const EvalRequest& request) {
    const EvalOptions options{device, request.real};
    std::vector<Binding> bindings;
    for (const std::string& word : request.bindings) {
        const std::size_t equals = word.find('=');
        if (equals == std::string::npos || equals == 0 || equals + 1 == word.size()) {
            throw UsageError(fmt::format(
                "'{}' is not NAME=VALUE; write no spaces around =, and put quotes around the expression",
                word));
        }
        const std::string name = word.substr(0, equals);
        bindings.push_back({name, read_value(name, word.substr(equals + 1), options)});
    }
    const AnyArray result = eval(request.expression, bindings, options);
    if (request.output.empty()) {
        print_array(result);
    } else {
        save(request.output, result);
    }
}

}  // namespace clave::cli
