#pragma once

// The only code that sends messages. The rule that rules out a hang: every transfer starts with a vote,
// nothing can throw between the vote and the transfer's end, and a rank that fails or leaves casts one vote
// to say so.

#include <clave/mpi/group.hpp>

#include <cstddef>
#include <exception>
#include <optional>
#include <span>
#include <string>
#include <type_traits>

namespace clave::detail {

class Line;

class Channel {
public:
    struct Message {
        int peer = 0;
        std::span<std::byte> bytes;
    };

    explicit Channel(MPI_Comm communicator);
    Channel(const Channel&) = delete;
    Channel& operator=(const Channel&) = delete;
    ~Channel();

    /// Refuses a default-constructed handle.
    static Channel& of(const mpi::Group& group);
    static mpi::Partition partition(const mpi::Group& group, std::span<const std::uint64_t> counts);

    int rank() const { return rank_; }
    int size() const { return size_; }
    int rank_on_host() const { return rank_on_host_; }
    Device device;

    /// Runs a collective call. `task` describes it, and must be the same on all ranks.
    template <class Work>
    auto together(std::string task, const Work& work) {
        if constexpr (std::is_void_v<std::invoke_result_t<Work>>) {
            run(std::move(task), work);
        } else {
            std::optional<std::invoke_result_t<Work>> result;
            run(std::move(task), [&] { result.emplace(work()); });
            return std::move(*result);
        }
    }
    /// For code that rewords errors: throws the error of this call that all ranks have, if there is one.
    void rethrow_shared_error() const;

    // These go within `together`. Messages between two ranks arrive in order, and may have any size.

    /// Adds to the task that ranks compare, for the votes of some work. It takes no vote of its own.
    auto within(std::string_view step, const auto& work) {
        const std::size_t length = task_.size();
        task_.append(", ").append(step);
        auto result = work();
        task_.resize(length);
        return result;
    }
    /// Throws on all ranks unless all are well, and at the same task.
    void agree() { vote(); }
    void transfer(std::span<const Message> sends, std::span<const Message> receives);
    /// From the first rank.
    void broadcast(std::span<std::byte> bytes);
    /// Fills in the other ranks' parts, which lie between these offsets.
    void complete(std::span<std::byte> bytes, std::span<const std::uint64_t> offsets);
    std::vector<std::uint64_t> all_gather(std::uint64_t own);
    /// Item r goes to rank r, and item r of the result came from it.
    std::vector<std::uint64_t> all_to_all(std::span<const std::uint64_t> own);

private:
    void run(std::string task, const std::function<void()>& work);
    void vote(const std::exception_ptr& error = {});
    std::string text_of(int root, std::string text);
    [[noreturn]] void throw_shared(const std::exception_ptr& error);
    /// Moves bytes with no vote. There must be room for the requests.
    void post(std::span<const Message> sends, std::span<const Message> receives,
              std::vector<MPI_Request>& requests);

    std::shared_ptr<Line> line_;
    int rank_ = 0;
    int size_ = 1;
    int rank_on_host_ = 0;
    std::string task_;
    std::exception_ptr shared_error_;
};

}  // namespace clave::detail
