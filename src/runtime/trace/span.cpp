#include "runtime/trace/span.hpp"

#include "runtime/trace/recorder.hpp"

#include <exception>

namespace clave::detail {
namespace {

// Neither has a destructor, so both still serve while the thread ends.
thread_local const Slice* outermost = nullptr;
thread_local std::uint32_t own_track = 0;

constexpr std::string_view failed = " (failed)";

}  // namespace

void Span::open(WorkKind kind, std::string_view name, std::uint64_t bytes) noexcept {
    try {
        if (own_track == 0) own_track = add_thread_track();
        slice_ = std::make_unique<Slice>(Slice{.kind = kind, .name = std::string(name), .bytes = bytes});
    } catch (const std::exception&) {
        return;  // the work matters more than its record
    }
    slice_->track = own_track;
    slice_->begin = host_time();
    slice_->is_counted = outermost == nullptr;
    if (outermost == nullptr) outermost = slice_.get();
    slice_->issued = outermost->begin;
}

void Span::close() noexcept {
    slice_->end = host_time();
    if (outermost == slice_.get()) outermost = nullptr;
    record_slice(*slice_);
}

Slice Span::command() const {
    Slice queued = *slice_;
    queued.on_device = true;
    queued.has_rate = true;
    // The chunks of an upload are its time on the device.
    queued.is_counted = outermost->kind == queued.kind && outermost->name == queued.name;
    return queued;
}

bool Span::is_open() { return outermost != nullptr; }

BuildSpan::BuildSpan(std::string_view name) : span_(WorkKind::build, name) {
    if (span_) span_->name += failed;
}

void BuildSpan::succeed(Outcome outcome, std::string_view name) const {
    if (!span_) return;
    span_->name.resize(span_->name.size() - failed.size());
    if (!name.empty()) span_->name = name;
    span_->name += outcome == Outcome::cached ? " (from the cache)" : " (compiled)";
}

}  // namespace clave::detail
