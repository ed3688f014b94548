#include "eval.hpp"

#include "items.hpp"
#include "table_options.hpp"
#include "terminal.hpp"
#include "values.hpp"

#include <clave/error.hpp>
#include <clave/io.hpp>

#include <fmt/core.h>

namespace clave::cli {
namespace {

AnyArray eval_whole(const EvalRequest& request, const EvalInputs& inputs) {
    EvalOptions options = inputs.options.eval;
    std::vector<Binding> bindings = inputs.options.bindings;
    for (const auto& [name, path] : inputs.files) bindings.push_back({name, read_value(name, path, options)});
    AnySparseMatrix matrix;
    if (!request.prints()) options.sparse_result = &matrix;
    AnyArray result = eval(request.expression, bindings, inputs.options.sparse, options);
    if (!request.prints()) matrix ? save(request.output, matrix) : save(request.output, result);
    return result;
}

AnyArray eval_in_chunks(const EvalRequest& request, const EvalInputs& inputs) {
    if (request.prints()) return eval_files(request.expression, inputs.files, inputs.options);
    eval_files_to(request.output, request.expression, inputs.files, inputs.options);
    return AnyArray();
}

AnyArray eval_as_it_fits(const EvalRequest& request, const EvalInputs& inputs) {
    std::exception_ptr shortage;
    try {
        return eval_whole(request, inputs);
    } catch (const OutOfMemory&) {
        shortage = std::current_exception();
    }
    inputs.options.eval.device.trim_memory();
    try {
        return eval_in_chunks(request, inputs);
    } catch (const OutOfMemory&) {
        // With no file, advice on chunks and budgets would be beside the point.
        if (inputs.files.empty() && !names_a_npy_file(request.output)) std::rethrow_exception(shortage);
        throw;
    }
}

}  // namespace

EvalInputs read_inputs(const Device& device, const EvalRequest& request, Explanation& explanation) {
    EvalOptions options{device, request.real};
    EvalInputs inputs{{}, {.eval = options, .memory = request.memory, .observer = &terminal()}};
    if (request.explain) {
        inputs.options.eval.kernels = &explanation.kernels;
        inputs.options.eval.schedule = &explanation.schedule;
    }
    const bool in_pieces = request.memory != 0 || request.on_ranks;
    for (const std::string& word : request.bindings) {
        const auto [name, text] = name_and_value(word);
        options.seed += std::uint64_t{1} << 32;  // so that no two values draw the same random numbers
        if (names_a_npy_file(text)) {
            inputs.files.push_back({name, text});
        } else if (names_a_file(text) && is_sparse_file(text)) {
            inputs.options.sparse.push_back(
                {name, load_sparse(device, text, load_options(name, request.real))});
        } else {
            inputs.options.bindings.push_back({name, read_value(name, text, options, in_pieces)});
        }
    }
    return inputs;
}

void show_outcome(const EvalRequest& request, const Explanation& explanation, const AnyArray& result) {
    const std::vector<std::string>& kernels = explanation.kernels;
    if (request.explain && kernels.empty() && explanation.schedule.empty())
        fmt::print(stderr, "// This needs no kernel.\n");
    for (std::size_t i = 0; i < kernels.size(); ++i)
        fmt::print(stderr, "// Kernel {} of {}\n{}\n", i + 1, kernels.size(), kernels[i]);
    if (!explanation.schedule.empty()) fmt::print(stderr, "/* Schedule\n{}*/\n", explanation.schedule);
    if (request.prints()) print_array(result);
}

void run_eval(const Device& device, const EvalRequest& request) {
    Explanation explanation;
    const EvalInputs inputs = read_inputs(device, request, explanation);
    const AnyArray result =
        request.memory != 0 ? eval_in_chunks(request, inputs) : eval_as_it_fits(request, inputs);
    show_outcome(request, explanation, result);
}

}  // namespace clave::cli
