#include "split/backend.hpp"

#include <clave/io.hpp>

#include "core/fail.hpp"
#include "formats/arrays.hpp"
#include "split/splitter.hpp"
#include "text/eval.hpp"

namespace clave::detail {

AnyArray eval_in_pieces(SplitBackend& backend, std::string_view text, const std::vector<FileBinding>& files,
                        const FileEvalOptions& options, const std::string* output) {
    if (output != nullptr) require_array_name(*output);
    const Device& device = backend.device;
    std::vector<Binding> bindings = options.bindings;
    for (const auto& [name, path] : files) {
        if (extension_of(path) != ".npy")
            fail("only a .npy file is read in pieces, and '{}' is none; load it, and bind the array", path);
        const auto file = std::make_shared<const NpyFile>(path);
        const Shape& shape = file->header().shape;
        bindings.push_back(
            {name, shape.rank() == 0 || shape.size() == 0
                       ? load(device, path)
                       : deferred_leaf(device, file->header().dtype, shape, backend.open(file))});
    }
    EvalOptions settled = options.eval;
    settled.device = device;
    AnySparseMatrix matrix;
    if (output != nullptr) settled.sparse_result = &matrix;

    AnyArray result;
    {
        Splitter splitter(backend);
        const AnyExpr value =
            on_device(eval_lazily(text, bindings, options.sparse, settled), device, settled);
        const EvalLog log(settled);
        if (output != nullptr && extension_of(*output) == ".npy" && splitter.save(value, *output))
            return AnyArray();
        result = splitter.compute(value);
    }
    if (output == nullptr) return result;
    backend.once([&] { matrix ? save(*output, matrix) : save(*output, result); });
    return AnyArray();
}

AnyArray compute_in_pieces(SplitBackend& backend, const std::function<AnyExpr()>& build) {
    const Splitter splitter(backend);
    return AnyArray(build());
}

}  // namespace clave::detail
