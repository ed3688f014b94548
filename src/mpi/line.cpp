#include "mpi/line.hpp"

#include "core/fail.hpp"

#include <algorithm>
#include <chrono>
#include <mutex>
#include <thread>
#include <vector>

namespace clave::detail {
namespace {

struct Lines {
    std::recursive_mutex mutex;
    std::vector<std::shared_ptr<Line>> all;
    bool is_watching = false;
};

/// Never destroyed, since MPI may end in any exit handler.
Lines& lines() {
    static auto* const instance = new Lines;
    return *instance;
}

/// MPI_Wait spins, which on a CPU device takes the core from this rank's own kernel. Naps grow with the
/// wait, so that neither waking nor oversleeping costs much of it.
void wait_for(MPI_Request& request) {
    using namespace std::chrono_literals;
    using Clock = std::chrono::steady_clock;
    const auto start = Clock::now();
    for (int is_done = 0;;) {
        MPI_Test(&request, &is_done, MPI_STATUS_IGNORE);
        if (is_done != 0) return;
        const auto waited = Clock::now() - start;
        if (waited > 1ms) std::this_thread::sleep_for(std::min<Clock::duration>(waited / 64, 4ms));
    }
}

}  // namespace

std::shared_ptr<Line> Line::open(MPI_Comm original) {
    int started = 0;
    int ended = 0;
    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    if (started == 0) fail("Group: MPI has not started; call MPI_Init first, or use Group::world()");
    if (ended != 0) fail("Group: MPI has ended");
    if (original == MPI_COMM_NULL) fail("Group: the communicator is MPI_COMM_NULL");
    int joins_groups = 0;
    MPI_Comm_test_inter(original, &joins_groups);
    if (joins_groups != 0) fail("Group: this is an intercommunicator; merge it first");

    auto line = std::make_shared<Line>();
    if (MPI_Comm_dup(original, &line->communicator_) != MPI_SUCCESS)
        fail<Error>("Group: MPI cannot copy the communicator");
    // Ranks cannot agree over a network that fails, so that ends the job.
    MPI_Comm_set_errhandler(line->communicator_, MPI_ERRORS_ARE_FATAL);

    const std::scoped_lock lock(lines().mutex);
    if (!std::exchange(lines().is_watching, true)) {
        // MPI_Finalize starts by deleting the attributes of MPI_COMM_SELF.
        const auto at_end = [](MPI_Comm, int, void*, void*) {
            sweep(true);
            return MPI_SUCCESS;
        };
        int key = 0;
        MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, at_end, &key, nullptr);
        MPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr);
    }
    sweep(false);
    return lines().all.emplace_back(line);
}

// Never the blocking call, which would not match a vote that does not wait.
void Line::cast(const Ballot& own) {
    ballot_ = own;
    MPI_Iallreduce(MPI_IN_PLACE, &ballot_, sizeof(Ballot) / sizeof(std::uint64_t), MPI_UINT64_T, MPI_MIN,
                   communicator_, &request_);
}

Ballot Line::vote(const Ballot& own) {
    cast(own);
    wait_for(request_);
    const std::scoped_lock lock(lines().mutex);
    is_open_ = ballot_.left == Ballot::nobody;
    return ballot_;
}

void Line::leave() noexcept {
    const std::scoped_lock lock(lines().mutex);
    if (!std::exchange(is_open_, false)) return;
    int rank = 0;
    MPI_Comm_rank(communicator_, &rank);
    cast({.left = static_cast<std::uint64_t>(rank)});
}

void Line::sweep(bool is_ending) {
    const std::scoped_lock lock(lines().mutex);
    // All are left before any is waited for, since other ranks may be waiting on any of them.
    if (is_ending) {
        for (const auto& line : lines().all) line->leave();
    }
    std::erase_if(lines().all, [is_ending](const std::shared_ptr<Line>& line) {
        int is_done = 0;
        // NOLINTNEXTLINE(clang-analyzer-optin.mpi.MPI-Checker): `cast` made the request, or it is null
        if (is_ending) MPI_Wait(&line->request_, MPI_STATUS_IGNORE);
        if (!line->is_open_) MPI_Test(&line->request_, &is_done, MPI_STATUS_IGNORE);
        if (is_done != 0) MPI_Comm_free(&line->communicator_);
        return is_done != 0;
    });
}

}  // namespace clave::detail
