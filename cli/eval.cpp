#include "commands.hpp"
#include "items.hpp"
#include "terminal.hpp"
#include "values.hpp"

#include <clave/io.hpp>

#include <fmt/core.h>

namespace clave::cli {

void run_eval(const Device& device, const EvalRequest& request) {
    EvalOptions options{device, request.real};
    std::vector<Binding> bindings;
    std::vector<SparseBinding> sparse;
    const ScalarType real = device.info().has_double ? request.real : ScalarType::float32;
    for (const std::string& word : request.bindings) {
        const auto [name, text] = name_and_value(word);
        options.seed += std::uint64_t{1} << 32;  // so that no two values draw the same random numbers
        if (names_a_file(text) && is_sparse_file(text)) {
            sparse.push_back({name, AnySparseMatrix::load(device, text, real, &terminal())});
        } else {
            bindings.push_back({name, read_value(name, text, options)});
        }
    }
    std::vector<std::string> kernels;
    AnySparseMatrix matrix;
    const bool prints = request.output.empty() || request.output == "-";
    const AnyArray result =
        eval(request.expression, bindings, sparse,
             {device, request.real, 0, request.explain ? &kernels : nullptr, prints ? nullptr : &matrix});
    if (request.explain && kernels.empty()) fmt::print(stderr, "// This needs no kernel.\n");
    for (std::size_t i = 0; i < kernels.size(); ++i)
        fmt::print(stderr, "// Kernel {} of {}\n{}\n", i + 1, kernels.size(), kernels[i]);
    if (prints) {
        print_array(result);
    } else if (matrix) {
        save(request.output, matrix);
    } else {
        save(request.output, result);
    }
}

}  // namespace clave::cli
