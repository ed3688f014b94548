#pragma once

#include <mpi.h>

#include <cstdint>
#include <memory>

namespace clave::detail {

/// What ranks say before each transfer. They get the least of each number.
struct Ballot {
    static constexpr std::uint64_t nobody = UINT64_MAX;

    std::uint64_t failed = nobody;  ///< a rank, as are the next two
    std::uint64_t left = nobody;
    std::uint64_t succeeded = nobody;
    std::uint64_t task = nobody;  ///< a hash
    std::uint64_t inverted_task = nobody;
};

/// A private copy of a communicator. It outlives its group until every rank has left it.
class Line {
public:
    /// Collective.
    static std::shared_ptr<Line> open(MPI_Comm original);

    MPI_Comm communicator() const { return communicator_; }
    bool is_open() const { return is_open_; }
    /// Collective. The line closes if a rank has left.
    Ballot vote(const Ballot& own);
    /// Casts this rank's last vote, and does not wait for the others'.
    void leave() noexcept;

private:
    /// Frees the lines that all ranks have left. As MPI ends, it leaves the others and waits.
    static void sweep(bool is_ending);
    void cast(const Ballot& own);

    MPI_Comm communicator_ = MPI_COMM_NULL;
    MPI_Request request_ = MPI_REQUEST_NULL;
    Ballot ballot_;
    bool is_open_ = true;
};

}  // namespace clave::detail
