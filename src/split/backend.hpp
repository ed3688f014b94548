#pragma once

#include <clave/eval_files.hpp>

#include "split/partials.hpp"
#include "split/pass.hpp"

#include <functional>

namespace clave::detail {

/// Runs passes: a chunk after another from files, or all at once on many ranks.
class SplitBackend {
public:
    /// Gives a pass along a value's first axis.
    using PassOf = std::function<Pass(const AnyExpr&)>;

    explicit SplitBackend(Device on) : device(std::move(on)) {}
    SplitBackend(const SplitBackend&) = delete;
    SplitBackend& operator=(const SplitBackend&) = delete;
    virtual ~SplitBackend() = default;

    /// Whether an array of this size is cut even if no file is behind it.
    virtual bool is_large(std::uint64_t bytes) const = 0;
    /// For a file of rank 1 or more that has items.
    virtual Deferred open(std::shared_ptr<const NpyFile> file) = 0;
    /// The result of all pieces' cells, joined in order.
    virtual AnyView fold(const Pass& pass, const Partials& partials) = 0;
    /// These two take the pass's one value, which may be flattened from `shape`.
    virtual AnyArray collect(const Pass& pass, const Shape& shape) = 0;
    virtual void save_rows(const Pass& pass, const Shape& shape, const std::string& path) = 0;
    /// A result of a call that has a `collective`, if this backend can run that.
    virtual std::optional<Deferred> run_collective(const Call& /*call*/, std::size_t /*result*/,
                                                   std::span<const AnyExpr> /*operands*/,
                                                   const PassOf& /*pass_of*/) {
        return std::nullopt;
    }
    /// Runs what has an effect outside the process.
    virtual void once(const std::function<void()>& action) { action(); }

    const Device device;
};

/// Gives the text's value, or else saves it to `output`.
CLAVE_API AnyArray eval_in_pieces(SplitBackend& backend, std::string_view text,
                                  const std::vector<FileBinding>& files, const FileEvalOptions& options,
                                  const std::string* output);

/// Computes the value that `build` makes, which may have deferred leaves of this backend.
CLAVE_API AnyArray compute_in_pieces(SplitBackend& backend, const std::function<AnyExpr()>& build);

}  // namespace clave::detail
