// Expression text with every array split evenly by rows, so that arrays of one length are split alike.

#include <clave/mpi/io.hpp>

#include "mpi/backend.hpp"

namespace clave {
namespace detail {
namespace {

AnyArray run_on_ranks(const mpi::Group& group, std::string_view text, const std::vector<FileBinding>& files,
                      const FileEvalOptions& options, const std::string* output) {
    Channel& channel = Channel::of(group);
    std::string task = fmt::format("eval of {}", text);
    if (output != nullptr) task += fmt::format(" to '{}'", *output);
    for (const auto& [name, path] : files) task += fmt::format(", {} from '{}'", name, path);
    for (const auto& [name, value] : options.bindings)
        task += fmt::format(", {} of shape {}", name, value.shape());
    return channel.together(task, [&] {
        if (options.memory != 0)
            fail("eval_files: ranks hold their rows whole, and take no budget of memory");
        try {
            RankBackend backend({group, 0});
            return eval_in_pieces(backend, text, files, options, output);
        } catch (...) {
            // The interpreter adds the place in the text, which would make a shared error look like a new
            // one.
            channel.rethrow_shared_error();
            throw;
        }
    });
}

}  // namespace
}  // namespace detail

AnyArray mpi::eval_files(const Group& group, std::string_view text, const std::vector<FileBinding>& files,
                         const FileEvalOptions& options) {
    return detail::run_on_ranks(group, text, files, options, nullptr);
}

void mpi::eval_files_to(const Group& group, const std::string& output, std::string_view text,
                        const std::vector<FileBinding>& files, const FileEvalOptions& options) {
    detail::run_on_ranks(group, text, files, options, &output);
}

}  // namespace clave
