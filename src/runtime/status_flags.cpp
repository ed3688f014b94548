#include "runtime/status_flags.hpp"

#include "runtime/context.hpp"

#include <array>
#include <atomic>
#include <cstring>
#include <random>

namespace clave::detail {
namespace {

using FlagWords = std::array<std::uint64_t, Ring::flag_words>;

/// Never 0. Tickets start at random, so that a kernel can also seed a hash with one.
std::uint64_t next_ticket() {
    static std::atomic<std::uint64_t> last = std::uint64_t{std::random_device()()} << 16;
    return ++last;
}

StatusFlags::Raised matching(const FlagWords& words, std::uint64_t ticket) {
    StatusFlags::Raised raised;
    for (std::size_t i = 0; i < words.size(); ++i) raised[i] = words.at(i) == ticket;
    return raised;
}

}  // namespace

StatusFlags::StatusFlags(Context& context)
    : context_(context), ring_(context.rings().lease()), words_(ring_->flags()), ticket_(next_ticket()) {}

void StatusFlags::add_arguments(Launch& launch) const { launch.arg(words_).arg(ticket_); }

StatusFlags::Raised StatusFlags::raised() const {
    FlagWords words{};
    context_.queue().catch_up("before download");
    context_.queue().read(words_, {0, sizeof words}, words.data());
    return matching(words, ticket_);
}

StatusFlags::Raised StatusFlags::raised_by(const std::function<void()>& launches) const {
    if (context_.info().unified_memory) {
        launches();
        return raised();
    }
    std::byte* const copy = ring_->flags_copy();
    FlagWords words{};
    context_.queue().catch_up("finish");
    Detour detour(context_, *ring_);
    launches();
    detour.queue().catch_up("before download");
    detour.queue().start_read(words_, {0, sizeof words}, copy);
    detour.finish();
    std::memcpy(words.data(), copy, sizeof words);
    return matching(words, ticket_);
}

}  // namespace clave::detail
