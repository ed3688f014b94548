#include "mpi/channel.hpp"

#include "core/fail.hpp"
#include "mpi/line.hpp"

#include <algorithm>
#include <new>

namespace clave::detail {
namespace {

/// MPI counts in `int`, so a longer message goes in parts.
constexpr std::size_t longest_message = 1 << 24;

enum ErrorKind : std::int32_t { other, usage, check, build, device_failure, memory, file };

struct Failure {
    std::int32_t kind = other;
    std::int32_t status = 0;
};

std::pair<Failure, std::string> describe(const std::exception_ptr& error) {
    try {
        std::rethrow_exception(error);
    } catch (const CheckError& e) {
        return {{check}, e.what()};
    } catch (const UsageError& e) {
        return {{usage}, e.what()};
    } catch (const BuildError& e) {
        return {{build}, e.what()};
    } catch (const DeviceError& e) {
        return {{device_failure, e.status()}, e.what()};
    } catch (const OutOfMemory& e) {
        return {{memory}, e.what()};
    } catch (const std::bad_alloc&) {
        return {{memory}, "the host is out of memory"};
    } catch (const FileError& e) {
        return {{file}, e.what()};
    } catch (const std::exception& e) {
        return {{}, e.what()};
    } catch (...) {
        return {{}, "an exception that is no std::exception"};
    }
}

std::exception_ptr error_of(Failure failure, const std::string& message) {
    switch (failure.kind) {
        case usage: return std::make_exception_ptr(UsageError(message));
        case check: return std::make_exception_ptr(CheckError(message));
        case build: return std::make_exception_ptr(BuildError(message));
        case device_failure: return std::make_exception_ptr(DeviceError(message, failure.status));
        case memory: return std::make_exception_ptr(OutOfMemory(message));
        case file: return std::make_exception_ptr(FileError(message));
        default: return std::make_exception_ptr(Error(message));
    }
}

/// FNV-1a, which is the same on every machine.
std::uint64_t hash_of(std::string_view text) {
    std::uint64_t hash = 0xCBF29CE484222325;
    for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001B3;
    return hash;
}

void in_parts(std::span<std::byte> bytes, auto action) {
    for (std::size_t done = 0; done < bytes.size(); done += longest_message)
        action(bytes.data() + done, static_cast<int>(std::min(longest_message, bytes.size() - done)));
}

std::size_t parts_in(std::size_t bytes) { return bytes / longest_message + 1; }

}  // namespace

Channel::Channel(MPI_Comm communicator) : line_(Line::open(communicator)) {
    MPI_Comm_rank(line_->communicator(), &rank_);
    MPI_Comm_size(line_->communicator(), &size_);
    MPI_Comm host = MPI_COMM_NULL;
    MPI_Comm_split_type(line_->communicator(), MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &host);
    MPI_Comm_rank(host, &rank_on_host_);
    MPI_Comm_free(&host);
}

Channel::~Channel() { line_->leave(); }

void Channel::run(std::string task, const std::function<void()>& work) {
    if (!line_->is_open()) fail("{}: the group is closed, since a rank has left it or MPI has ended", task);
    struct Restore {
        std::string& task;
        std::string outer;
        ~Restore() { task = std::move(outer); }
    };
    const Restore restore{task_, std::exchange(task_, std::move(task))};
    shared_error_ = nullptr;
    std::exception_ptr error;
    try {
        work();
    } catch (...) {
        error = std::current_exception();
        if (error == shared_error_ || !line_->is_open()) throw;
    }
    vote(error);
}

void Channel::rethrow_shared_error() const {
    if (shared_error_) std::rethrow_exception(shared_error_);
}

void Channel::throw_shared(const std::exception_ptr& error) {
    shared_error_ = error;
    std::rethrow_exception(error);
}

std::string Channel::text_of(int root, std::string text) {
    auto length = static_cast<int>(std::min(text.size(), longest_message));
    MPI_Bcast(&length, 1, MPI_INT, root, line_->communicator());
    text.resize(length);
    MPI_Bcast(text.data(), length, MPI_CHAR, root, line_->communicator());
    return text;
}

void Channel::vote(const std::exception_ptr& error) {
    if (!line_->is_open()) fail("{}: the group is closed, since a rank has left it or MPI has ended", task_);
    Ballot own{.task = hash_of(task_), .inverted_task = ~hash_of(task_)};
    (error ? own.failed : own.succeeded) = rank_;
    const Ballot all = line_->vote(own);
    if (all.left != Ballot::nobody)
        throw_shared(error ? error
                           : error_of({}, fmt::format("{}: rank {} has left the group", task_, all.left)));
    if (all.failed != Ballot::nobody) {
        const auto root = static_cast<int>(all.failed);
        auto [failure, message] = error ? describe(error) : std::pair<Failure, std::string>();
        MPI_Bcast(&failure, 2, MPI_INT32_T, root, line_->communicator());
        message = text_of(root, std::move(message));
        throw_shared(error_of(
            failure, all.succeeded == Ballot::nobody ? message : fmt::format("rank {}: {}", root, message)));
    }
    if (all.task == ~all.inverted_task) return;
    const std::string first = text_of(0, task_);
    int odd = first == task_ ? size_ : rank_;
    MPI_Allreduce(MPI_IN_PLACE, &odd, 1, MPI_INT, MPI_MIN, line_->communicator());
    throw_shared(error_of(
        {usage}, fmt::format("every rank must make the same calls, but rank 0 is at {}, and rank {} at {}",
                             first, odd, text_of(odd, task_))));
}

void Channel::post(std::span<const Message> sends, std::span<const Message> receives,
                   std::vector<MPI_Request>& requests) {
    requests.clear();
    for (const Message& message : receives) {
        in_parts(message.bytes, [&](std::byte* data, int count) {
            MPI_Irecv(data, count, MPI_BYTE, message.peer, 0, line_->communicator(),
                      &requests.emplace_back());
        });
    }
    for (const Message& message : sends) {
        in_parts(message.bytes, [&](std::byte* data, int count) {
            MPI_Isend(data, count, MPI_BYTE, message.peer, 0, line_->communicator(),
                      &requests.emplace_back());
        });
    }
    MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
}

void Channel::transfer(std::span<const Message> sends, std::span<const Message> receives) {
    std::size_t parts = 0;
    for (const auto messages : {sends, receives}) {
        for (const Message& message : messages) parts += parts_in(message.bytes.size());
    }
    std::vector<MPI_Request> requests(parts);
    vote();
    post(sends, receives, requests);
}

void Channel::broadcast(std::span<std::byte> bytes) {
    vote();
    in_parts(bytes,
             [&](std::byte* data, int count) { MPI_Bcast(data, count, MPI_BYTE, 0, line_->communicator()); });
}

void Channel::complete(std::span<std::byte> bytes, std::span<const std::uint64_t> offsets) {
    std::vector<MPI_Request> requests(2 * parts_in(bytes.size()));
    std::vector<int> starts(offsets.begin(), offsets.end());
    std::vector<int> counts(size_);
    vote();
    if (bytes.size() <= longest_message) {
        for (int i = 0; i < size_; ++i) counts[i] = starts[i + 1] - starts[i];
        MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_BYTE, bytes.data(), counts.data(), starts.data(), MPI_BYTE,
                       line_->communicator());
        return;
    }
    // Round a ring, each rank passes on the part that it got last.
    const auto part = [&](int owner) {
        owner = (owner + size_) % size_;
        return bytes.subspan(offsets[owner], offsets[owner + 1] - offsets[owner]);
    };
    for (int step = 0; step + 1 < size_; ++step) {
        const Message send{(rank_ + 1) % size_, part(rank_ - step)};
        const Message receive{(rank_ + size_ - 1) % size_, part(rank_ - step - 1)};
        post({&send, 1}, {&receive, 1}, requests);
    }
}

std::vector<std::uint64_t> Channel::all_gather(std::uint64_t own) {
    std::vector<std::uint64_t> all(size_);
    vote();
    MPI_Allgather(&own, 1, MPI_UINT64_T, all.data(), 1, MPI_UINT64_T, line_->communicator());
    return all;
}

std::vector<std::uint64_t> Channel::all_to_all(std::span<const std::uint64_t> own) {
    std::vector<std::uint64_t> all(size_);
    vote();
    MPI_Alltoall(own.data(), 1, MPI_UINT64_T, all.data(), 1, MPI_UINT64_T, line_->communicator());
    return all;
}

}  // namespace clave::detail
