#include "kernel/check_mode.hpp"

#include "array/storage.hpp"
#include "core/access.hpp"
#include "core/fail.hpp"
#include "core/math.hpp"
#include "kernel/sub_buffer.hpp"
#include "types/types.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

namespace clave::detail {
namespace {

constexpr std::uint64_t least_guard = 64 << 10;
constexpr std::uint64_t largest_guard = 64 << 20;
constexpr std::uint64_t chunk_bytes = 1 << 20;

/// What the guards hold. Only a write that changes them shows, and `min` or `max` leaves any one value as it
/// is.
enum class Guard : std::uint8_t { poison, low, high };

std::uint64_t guard_word(Guard guard, DType dtype, std::size_t index) {
    // Each array has its own poison, or copying one guard to another would go unseen.
    if (guard == Guard::poison) return poison_word(dtype, 1 + index);
    const DType lane = dtype.scalar();
    const std::uint64_t low = lane.is_float() ? 0xFE : (lane.is_signed() ? 0x80 : 0);
    return (guard == Guard::low ? low : 0x7E) * 0x0101010101010101;
}

struct Member {
    std::size_t index;
    ByteRange range;
    bool written;
};

/// Bytes that travel as one copy. Arguments that overlap share one, so that they still see each other's
/// writes.
struct Region {
    cl_mem origin;
    ByteRange range;
    bool written;
    std::vector<Member> members;

    Buffer copy{};
    std::uint64_t guard = 0;
    std::uint64_t poison = 0;

    ByteRange inside(ByteRange part) const {
        return {guard + part.begin - range.begin, guard + part.end - range.begin};
    }
    std::uint64_t end() const { return round_up(2 * guard + range.size(), sizeof poison); }
};

std::vector<Region> find_regions(const UserKernel& kernel, std::span<const Arg> args) {
    std::vector<Region> regions;
    for (std::size_t i = 0; i < args.size(); ++i) {
        const ArgData& arg = Access::data(args[i]);
        if (arg.kind != ArgData::Kind::array) continue;
        const Member member{i, byte_range(arg.array), may_write(kernel.signature.parameters[i], arg)};
        Region region{
            Access::storage(arg.array)->buffer("launch", Use::read), member.range, member.written, {member}};
        const auto joins = [&region](const Region& other) {
            return other.origin == region.origin && other.range.overlaps(region.range) &&
                   (other.written || region.written);
        };
        for (auto other = regions.begin();
             (other = std::find_if(regions.begin(), regions.end(), joins)) != regions.end();) {
            region.range = {std::min(region.range.begin, other->range.begin),
                            std::max(region.range.end, other->range.end)};
            region.written = true;
            region.members.insert(region.members.begin(), other->members.begin(), other->members.end());
            regions.erase(other);
        }
        regions.push_back(std::move(region));
    }
    return regions;
}

class GuardedLaunch {
public:
    GuardedLaunch(const UserKernel& kernel, std::span<const Arg> args, Guard guard)
        : guard_(guard),
          kernel_(kernel),
          queue_(kernel.context.queue()),
          args_(args),
          regions_(find_regions(kernel, args)) {}

    void run(Launch& launch, const RangeData& range, double* seconds) {
        const auto& counts = range.global.values;
        const std::uint64_t first_id = range.offset.rank != 0 ? range.offset.values[0] : 0;
        const std::uint64_t items = std::min(counts[0] * counts[1] * counts[2] + first_id, largest_guard);
        for (Region& region : regions_) place(region, launch, items);
        launch.run(range, seconds);
        queue_.finish();

        for (const Region& region : regions_) inspect(region);
        if (!findings_.empty()) throw CheckError(fmt::format("{}", fmt::join(findings_, "\n")));
    }

    void write_back() {
        for (const Region& region : regions_) {
            for (const Member& member : region.members) {
                if (member.written)
                    queue_.copy(region.copy.get(), region.inside(member.range), region.origin,
                                member.range.begin);
            }
        }
    }

private:
    DType item_type(const Member& member) const {
        const Parameter& parameter = kernel_.signature.parameters[member.index];
        return parameter.has_dtype ? parameter.dtype : Access::data(args_[member.index]).array.dtype();
    }

    void place(Region& region, Launch& launch, std::uint64_t work_items) {
        Context& context = kernel_.context;
        const Member& first = region.members.front();
        // The usual mistakes are an index that runs to the end of the range, and a size that is wrong by a
        // factor.
        const std::uint64_t wanted = std::max(work_items * item_type(first).size(), 3 * region.range.size());
        const std::uint64_t room = (context.info().max_allocation - region.range.size()) / 2;
        const std::uint64_t guard = std::min(std::clamp(wanted, least_guard, largest_guard), room - room / 8);
        region.guard = std::max(guard / context.alignment(), std::uint64_t{1}) * context.alignment();
        region.poison = guard_word(guard_, item_type(first), first.index);
        region.copy = context.pool().allocate(region.end());
        queue_.fill(region.copy.get(), {0, region.end()}, region.poison);
        queue_.copy(region.origin, region.range, region.copy.get(), region.guard);

        for (const Member& member : region.members) {
            ByteRange part = region.inside(member.range);
            part.end = std::max(part.end, part.begin + 1);  // an empty array still needs an address
            windows_.emplace_back(context, region.copy.get(), part);
            launch.at(member.index).arg(windows_.back().get());
        }
    }

    /// From the first to the last byte of a range of the copy that is not what `expected` gives for its
    /// piece.
    ByteRange changed(const Region& region, ByteRange range, auto expected) {
        ByteRange found;
        std::vector<std::byte> now(std::min(range.size(), chunk_bytes));
        std::vector<std::byte> before(now.size());
        for (std::uint64_t begin = range.begin; begin < range.end; begin += chunk_bytes) {
            const ByteRange piece{begin, std::min(begin + chunk_bytes, range.end)};
            queue_.read(region.copy.get(), piece, now.data());
            expected(piece, before.data());
            if (std::memcmp(now.data(), before.data(), piece.size()) == 0) continue;
            for (std::uint64_t i = 0; i < piece.size(); ++i) {
                if (now[i] != before[i]) found = {found.size() == 0 ? begin + i : found.begin, begin + i + 1};
            }
        }
        return found;
    }

    void inspect(const Region& region) {
        const auto poison = [&region](ByteRange piece, std::byte* bytes) {
            const auto* pattern = reinterpret_cast<const std::byte*>(&region.poison);
            const std::uint64_t first = std::min<std::uint64_t>(piece.size(), sizeof region.poison);
            for (std::uint64_t i = 0; i < first; ++i)
                bytes[i] = pattern[(piece.begin + i) % sizeof region.poison];
            for (std::uint64_t done = first; done < piece.size(); done *= 2) {
                std::memcpy(bytes + done, bytes, std::min(done, piece.size() - done));
            }
        };
        const auto original = [&](ByteRange piece, std::byte* bytes) {
            const std::uint64_t begin = piece.begin - region.guard + region.range.begin;
            queue_.read(region.origin, {begin, begin + piece.size()}, bytes);
        };
        const ByteRange data = region.inside(region.range);
        report(region, changed(region, {0, data.begin}, poison));
        report(region, changed(region, {data.end, region.end()}, poison));
        if (!region.written) report(region, changed(region, data, original));
    }

    void report(const Region& region, ByteRange bytes) {
        if (bytes.size() == 0) return;
        // Of arguments that share the region, one that may be written is the likelier culprit.
        const Member& member =
            *std::max_element(region.members.begin(), region.members.end(),
                              [](const Member& a, const Member& b) { return a.written < b.written; });
        const auto size = static_cast<std::int64_t>(item_type(member).size());
        const auto item_at = [&](std::uint64_t byte) {
            const auto from_start = static_cast<std::int64_t>(byte - region.inside(member.range).begin);
            return (from_start < 0 ? from_start - size + 1 : from_start) / size;
        };
        const std::int64_t first = item_at(bytes.begin);
        const std::int64_t last = item_at(bytes.end - 1);
        const auto count = static_cast<std::int64_t>(member.range.size()) / size;
        const bool at_edge =
            std::min(bytes.begin, region.end() - bytes.end) < static_cast<std::uint64_t>(size);
        const std::string_view extent = at_edge ? "at least " : (first == last ? "" : "up to ");

        std::string fault = "which is passed as read-only";
        if (first < 0) fault = fmt::format("{}{} before its start", extent, -first);
        if (last >= count)
            fault = fmt::format("{}{} past the end of its {} items", extent, last - count + 1, count);
        findings_.push_back(fmt::format(
            "{}: wrote {} of argument {} '{}', {}", kernel_.signature.name,
            first == last ? fmt::format("item {}", first) : fmt::format("items {} to {}", first, last),
            member.index + 1, kernel_.signature.parameters[member.index].name, fault));
    }

    Guard guard_;
    const UserKernel& kernel_;
    Queue& queue_;
    std::span<const Arg> args_;
    std::vector<Region> regions_;
    std::vector<SubBuffer> windows_;
    std::vector<std::string> findings_;
};

}  // namespace

void run_guarded(const UserKernel& kernel, Launch& launch, const RangeData& range, std::span<const Arg> args,
                 double* seconds) {
    GuardedLaunch real(kernel, args, Guard::poison);
    real.run(launch, range, seconds);
    // Only the copies have changed, so the kernel can run again, unless it prints or writes an image.
    const auto& parameters = kernel.signature.parameters;
    const auto writes_image = [](const Parameter& p) {
        return p.kind == ParameterKind::image && !p.is_const;
    };
    if (!kernel.source->mentions("printf") &&
        std::none_of(parameters.begin(), parameters.end(), writes_image)) {
        for (const Guard guard : {Guard::low, Guard::high})
            GuardedLaunch(kernel, args, guard).run(launch, range, nullptr);
    }
    const StepwiseWrite stepwise;
    real.write_back();
    kernel.context.queue().finish();  // PoCL 7.1 aborts if sub-buffers go while their parent is in use
}

}  // namespace clave::detail
