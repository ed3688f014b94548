// Divide and conquer, a level at a time. LAPACK's QR iteration solves the leaves, the host's threads share
// each level's merges, and the device multiplies their matrices together.

#include "ops/solvers/bands.hpp"

#include <clave/reindex.hpp>

#include "core/math.hpp"
#include "ops/solvers/merge.hpp"

#include <algorithm>
#include <cmath>
#include <deque>

namespace clave::detail {
namespace {

/// Writes doubles as floats or as they are, to item `at` of some memory.
void store_items(std::span<const double> items, DType dtype, void* memory, std::uint64_t at) {
    if (dtype == ScalarType::float64) {
        std::ranges::copy(items, static_cast<double*>(memory) + at);
    } else {
        std::ranges::transform(items, static_cast<float*>(memory) + at,
                               [](double x) { return static_cast<float>(x); });
    }
}

/// The stretches at one depth, and where their square matrices lie, each by columns.
struct Level {
    Level(std::uint64_t n, int depth) {
        // Products are quicker on whole vectors.
        const auto edge = [&](std::uint64_t i) { return i >> depth != 0 ? n : (i * n >> depth) / 4 * 4; };
        for (std::uint64_t i = 0; i >> depth == 0; ++i) {
            parts.push_back({edge(i), edge(i + 1)});
            starts.push_back(items);
            items += parts.back().size() * parts.back().size();
        }
    }

    /// Those of one part, among `all`, which starts with `items` for each matrix of each side.
    AnyView matrices(const AnyView& all, std::uint64_t part) const {
        const std::uint64_t side = parts[part].size();
        const std::uint64_t n = parts.back().end;
        return with_layout(all, {Shape(all.size() / (n * n), side, side),
                                 {static_cast<std::int64_t>(items), 1, static_cast<std::int64_t>(side)},
                                 static_cast<std::int64_t>(starts[part])});
    }

    std::vector<Interval> parts;
    std::vector<std::uint64_t> starts;
    std::uint64_t items = 0;
};

class BandSolver {
public:
    BandSolver(std::string_view name, Band band, const AnyView& bands, const AnyView& values,
               bool has_vectors)
        : solver_(name, bands.device(), bands.dtype()),
          is_bidiagonal_(band == Band::bidiagonal),
          batch_(leading_axes(values.shape(), 1)),
          count_(batch_.size()),
          n_(columns_of(bands)),
          sides_(has_vectors ? (is_bidiagonal_ ? 2 : 1) : 0),
          iteration_(name, is_bidiagonal_ ? "lasdq" : (has_vectors ? "steqr" : "sterf")),
          bands_(downloaded(bands)),
          end_rows_(bands_.size()),
          is_spoiled_(count_),
          columns_(host_memory(sides_ * count_ * n_ * n_ * bands.dtype().size())) {}

    BandVectors run(const AnyView& values) {
        set_aside_spoiled();
        int depth = 0;
        while (sides_ != 0 && n_ > solver_[solver_tuning::band_leaf] << depth) ++depth;
        Level level(n_, depth);
        solve_leaves(level);
        // Each level uses the start of these.
        const auto room = [&](bool is_needed) {
            return solver_.array(is_needed ? sides_ * count_ * n_ * n_ : 0).view();
        };
        AnyView vectors = room(true);
        AnyView spare = room(depth != 0);
        const AnyView merges = room(depth != 0);
        upload(level, vectors);
        while (depth-- > 0) {
            const Level halves = std::exchange(level, Level(n_, depth));
            merge(level, halves);
            upload(level, merges);
            join(level, halves, vectors, merges, spare);
            std::swap(vectors, spare);
        }
        upload_values(values);

        BandVectors result{{}, std::ranges::count(is_spoiled_, 1) != 0};
        for (std::uint64_t side = 0; side < sides_; ++side) {
            const AnyExpr ascending = level.matrices(vectors, 0).slice(side * count_, (side + 1) * count_);
            result.sides.push_back(is_bidiagonal_ ? flip(ascending, Axis{-1}) : ascending);
        }
        return result;
    }

private:
    static std::vector<double> downloaded(const AnyView& bands) {
        if (bands.dtype() == ScalarType::float64) return Expr<double>(AnyExpr(bands)).to_vector();
        const std::vector<float> items = Expr<float>(AnyExpr(bands)).to_vector();
        return {items.begin(), items.end()};
    }

    Stretch whole(std::uint64_t member) {
        const auto row = [&](std::vector<double>& rows, int i) {
            return std::span(rows).subspan((2 * member + i) * n_, n_);
        };
        return {row(bands_, 0), row(bands_, 1), row(end_rows_, 0), row(end_rows_, 1), true};
    }

    /// LAPACK might end the process for what is not finite, so it gets zeros.
    void set_aside_spoiled() {
        for (std::uint64_t member = 0; member < count_ && (n_ > 1 || is_bidiagonal_); ++member) {
            const std::span both(whole(member).values.data(), 2 * n_ - 1);
            is_spoiled_[member] =
                std::ranges::all_of(both, [](double x) { return std::isfinite(x); }) ? 0 : 1;
            if (is_spoiled_[member] != 0) std::ranges::fill(both, 0);
        }
    }

    /// Runs `work` for so many tasks of each matrix, which take about `cost` operations each.
    void for_tasks(std::uint64_t tasks, std::uint64_t cost,
                   const std::function<bool(std::uint64_t)>& work) const {
        if (const std::optional<std::uint64_t> failure = first_failure(count_ * tasks, cost, work)) {
            fail<LinAlgError>("{}: the iteration did not converge for {}", solver_.name(),
                              matrix_name(batch_, *failure / tasks));
        }
    }

    void store_column(const Level& level, std::uint64_t side, std::uint64_t member, std::uint64_t part,
                      std::uint64_t j, std::span<const double> column) const {
        store_items(column, solver_.dtype(), columns_.get(),
                    (side * count_ + member) * level.items + level.starts[part] + j * column.size());
    }

    void solve_leaves(const Level& level) {
        const std::uint64_t parts = level.parts.size();
        // A tridiagonal band is torn, which leaves a change of rank one to each merge.
        for (std::uint64_t member = 0; member < count_ && !is_bidiagonal_; ++member) {
            const Stretch band = whole(member);
            for (const Interval part : std::span(level.parts).subspan(1)) {
                band.values[part.first - 1] -= std::abs(band.beside[part.first - 1]);
                band.values[part.first] -= std::abs(band.beside[part.first - 1]);
            }
        }
        const std::uint64_t side = n_ / parts + 4;
        for_tasks(parts, 8 * side * side * (sides_ == 0 ? 4 : side),
                  [&](std::uint64_t task) { return solve_leaf(level, task / parts, task % parts); });
    }

    bool solve_leaf(const Level& level, std::uint64_t member, std::uint64_t part) {
        const Stretch leaf = whole(member).part(level.parts[part]);
        const std::uint64_t m = leaf.values.size();
        const std::uint64_t n = is_bidiagonal_ && !leaf.ends_band ? m - 1 : m;
        const std::uint64_t order_of_vectors = sides_ != 0 ? m : 0;
        std::vector<double> room(4 * m + sides_ * m * m);
        double* const right = room.data() + 4 * m;
        double* const left = right + (sides_ == 2 ? m * m : 0);
        for (std::uint64_t i = 0; i < order_of_vectors; ++i) right[i * m + i] = left[i * m + i] = 1;
        double* const d = leaf.values.data();
        double* const e = leaf.beside.data();
        // The bidiagonal iteration takes tiny items for zeros.
        const std::span beside(e, m - 1);
        const int exponent = n == 1 && !is_bidiagonal_ ? 0 : largest_exponent({d, n}, beside);
        scale_by({d, n}, -exponent);
        scale_by(beside, -exponent);
        if (is_bidiagonal_) {
            if (!iteration_('U', m - n, n, order_of_vectors, std::min(n, order_of_vectors), 0, d, e, right, m,
                            left, m, nullptr, 1, room.data()))
                return false;
        } else if (!(sides_ != 0 ? iteration_('I', n, d, e, right, m, room.data()) : iteration_(n, d, e))) {
            return false;
        }

        scale_by({d, n}, exponent);
        const std::vector<double> found(d, d + n);
        const std::vector<std::uint64_t> order = ascending_order(found);
        for (std::uint64_t j = 0; j < n; ++j) d[j] = found[order[j]];
        const std::span column(room.data(), m);
        for (std::uint64_t j = 0; j < order_of_vectors; ++j) {
            const std::uint64_t own = j < n ? order[j] : j;
            // Right singular vectors come as rows.
            for (std::uint64_t i = 0; i < m; ++i)
                column[i] = right[is_bidiagonal_ ? i * m + own : own * m + i];
            leaf.first_row[j] = column.front();
            leaf.last_row[j] = column.back();
            if (is_spoiled_[member] != 0) std::ranges::fill(column, NAN);
            store_column(level, 0, member, part, j, column);
            if (sides_ == 2)
                store_column(level, 1, member, part, j,
                             is_spoiled_[member] != 0 ? column : std::span(left + own * m, m));
        }
        return true;
    }

    void merge(const Level& level, const Level& halves) {
        constexpr std::uint64_t run = 32;
        const Merge::Routines routines(solver_.name(), is_bidiagonal_);
        const std::uint64_t parts = level.parts.size();
        std::deque<Merge> merges;
        for (std::uint64_t i = 0; i < count_ * parts; ++i) {
            merges.emplace_back(routines, whole(i / parts).part(level.parts[i % parts]),
                                halves.parts[i % parts * 2].size());
        }
        const std::uint64_t runs = divide_up(n_ / parts + 4, run);
        const auto for_runs = [&](std::uint64_t cost, auto work) {
            for_tasks(parts * runs, cost * run * n_ / parts, [&](std::uint64_t task) {
                const std::uint64_t first = std::min(task % runs * run, merges[task / runs].size());
                return work(task / runs, Interval{first, std::min(first + run, merges[task / runs].size())});
            });
        };
        for_runs(40, [&](std::uint64_t i, Interval some) { return merges[i].find_roots(some); });
        for_runs(4, [&](std::uint64_t i, Interval some) { return merges[i].refine_weights(some), true; });
        for (Merge& each : merges) each.sort_values();
        for_runs(10, [&](std::uint64_t i, Interval some) {
            const std::uint64_t m = merges[i].size();
            std::vector<double> room_for_both(sides_ * m);
            const std::array columns{std::span(room_for_both).first(m), std::span(room_for_both).subspan(m)};
            for (std::uint64_t j = some.first; j < some.end; ++j) {
                merges[i].make_column(j, columns[0], columns[1]);
                for (std::uint64_t side = 0; side < sides_; ++side)
                    store_column(level, side, i / parts, i % parts, j, columns.at(side));
            }
            return true;
        });
    }

    void upload(const Level& level, const AnyView& all) const {
        const AnyView used = all.slice(0, sides_ * count_ * level.items);
        used.copy_from({static_cast<const std::byte*>(columns_.get()), bytes_of(used)});
    }

    /// Each half's vectors times its rows of the merge's matrix.
    void join(const Level& level, const Level& halves, const AnyView& vectors, const AnyView& merges,
              const AnyView& products) const {
        for (std::uint64_t half = 0; half < halves.parts.size(); ++half) {
            const std::uint64_t first = halves.parts[half].first - level.parts[half / 2].first;
            const Interval rows{first, first + halves.parts[half].size()};
            solver_.multiply(halves.matrices(vectors, half),
                             block_of(level.matrices(merges, half / 2), rows, {}),
                             block_of(level.matrices(products, half / 2), rows, {}));
        }
    }

    void upload_values(const AnyView& values) {
        const auto items = host_memory(bytes_of(values));
        for (std::uint64_t member = 0; member < count_; ++member) {
            const std::span<double> own = whole(member).values;
            if (is_bidiagonal_) std::ranges::reverse(own);
            if (is_spoiled_[member] != 0) std::ranges::fill(own, NAN);
            store_items(own, solver_.dtype(), items.get(), member * n_);
        }
        values.copy_from({static_cast<const std::byte*>(items.get()), bytes_of(values)});
    }

    Solver solver_;
    bool is_bidiagonal_;
    Shape batch_;
    std::uint64_t count_;
    std::uint64_t n_;
    std::uint64_t sides_;  ///< matrices of vectors for each band
    Lapack<double> iteration_;
    std::vector<double> bands_;
    std::vector<double> end_rows_;
    std::vector<std::uint8_t> is_spoiled_;
    std::shared_ptr<void> columns_;  ///< one level's matrices, in the device's type
};

}  // namespace

BandVectors solve_bands(std::string_view name, Band band, const AnyView& bands, const AnyView& values,
                        bool has_vectors) {
    return BandSolver(name, band, bands, values, has_vectors).run(values);
}

}  // namespace clave::detail
