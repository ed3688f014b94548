#pragma once

#include <clave/eval_files.hpp>

#include "evaluate/rows.hpp"
#include "formats/npy_file.hpp"
#include "split/partials.hpp"
#include "text/executor.hpp"

namespace clave::detail {

/// One walk through the rows of some values.
struct CLAVE_API Pass {
    std::vector<AnyExpr> values;

    std::uint64_t rows() const { return values[0].shape()[0]; }
    std::vector<AnyExpr> pieces(RowRange range, const StoredPiece& stored) const;
};

/// Turns operations into passes. Whether a pass takes its pieces in turn from files, or all at once on many
/// ranks, is for a derived class to say.
class CLAVE_API SplitExecutor : public Executor {
public:
    explicit SplitExecutor(Device device) : device_(std::move(device)) {}

    /// Gives the text's value, or else saves it to `output`.
    AnyArray run(std::string_view text, const std::vector<FileBinding>& files, const FileEvalOptions& options,
                 const std::string* output);

    AnyExpr whole(const AnyExpr& value) override;
    AnyExpr by_rows(const AnyExpr& value, const Unary& work) override;
    AnyExpr count(const AnyExpr& value, const Unary& work) override;
    AnyExpr product(const AnyExpr& left, const AnyExpr& right, const Binary& multiply) override;
    AnyView reduce(const AnyExpr& values, Reduction how, const ReduceOptions& options) override;
    AnyExpr transpose(const AnyExpr& value) override;

protected:
    /// Gives the cells of the pieces of some rows.
    using CellsOf = std::function<Partials::Cells(std::span<const AnyExpr>, RowRange)>;

    /// A stored leaf for a file of rank 1 or more that has items.
    virtual AnyExpr open(std::shared_ptr<const NpyFile> file) = 0;
    /// The result of all pieces' cells, joined in order. `blank` are cells of no rows.
    virtual AnyView fold(const Pass& pass, const Partials& partials, const Partials::Cells& blank,
                         const CellsOf& cells_of) = 0;
    /// These two take the pass's one value, which may be flattened from `shape`.
    virtual AnyArray collect(const Pass& pass, const Shape& shape) = 0;
    virtual void save_rows(const Pass& pass, const Shape& shape, const std::string& path) = 0;
    /// Runs what has an effect outside the process.
    virtual void once(const std::function<void()>& action) { action(); }

    /// A value whose order of items is all that matters may be flattened, so that no row is too long.
    Pass plan(std::span<const AnyExpr> values, bool may_flatten);
    const Device& device() const { return device_; }

private:
    AnyExpr summed(const Pass& pass, const std::function<AnyExpr(std::span<const AnyExpr>)>& work);

    Device device_;
};

/// Whether the value cannot run as it is.
bool is_deferred(const AnyExpr& value);

}  // namespace clave::detail
