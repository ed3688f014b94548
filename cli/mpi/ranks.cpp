#include "eval.hpp"
#include "table_options.hpp"
#include "terminal.hpp"
#include "values.hpp"

#include <clave/error.hpp>
#include <clave/mpi/io.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace clave::cli {
namespace {

/// Every rank has the same warnings and errors, so only the first shows them.
mpi::Group join_ranks(const std::string& selector) {
    const auto quieten = [] {
        int rank = 0;
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
        if (rank != 0) silence_terminal();
    };
    try {
        const mpi::Group group = mpi::Group::world(selector);
        quieten();
        return group;
    } catch (...) {
        quieten();
        throw;
    }
}

/// The library compares shapes alone, so it would take `k=1` on one rank and `k=2` on another.
bool has_first_ranks_values(const EvalRequest& request) {
    std::string words = fmt::format("{}", fmt::join(request.bindings, "\n"));
    for (const auto& [option, word] : table_options()) words += fmt::format("\n--{} {}", option, word);
    const std::uint64_t own = std::hash<std::string>()(words);
    std::uint64_t first = own;
    MPI_Bcast(&first, 1, MPI_UINT64_T, 0, MPI_COMM_WORLD);
    return first == own;
}

}  // namespace

void run_eval_on_ranks(const std::string& selector, const EvalRequest& request, char** /*argv*/) {
    const mpi::Group group = join_ranks(selector);
    const bool is_alike = has_first_ranks_values(request);
    Explanation explanation;
    EvalInputs inputs;
    group.together([&] {
        for (const std::string& word : request.bindings) {
            const auto [name, text] = name_and_value(word);
            if ((text + ":").starts_with("-:") || text.starts_with("/dev/"))
                throw UsageError(name + " must be a file, since only the first rank has standard input");
        }
        inputs = read_inputs(group.device(), request, explanation);
        if (!is_alike)
            throw UsageError(
                fmt::format("every rank must have the same values, and these are not the first rank's: {}",
                            fmt::join(request.bindings, " ")));
    });
    AnyArray result;
    if (request.prints()) {
        result = mpi::eval_files(group, request.expression, inputs.files, inputs.options);
    } else {
        mpi::eval_files_to(group, request.output, request.expression, inputs.files, inputs.options);
    }
    if (group.rank() == 0) show_outcome(request, explanation, result);
}

}  // namespace clave::cli
