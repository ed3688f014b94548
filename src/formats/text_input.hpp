#pragma once

#include <clave/io.hpp>

#include "formats/stream/source.hpp"

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace clave::detail {

/// A text file, a pipe or standard input (`-`), unpacked and decoded through a small buffer.
/// Refuses one that is empty, or that starts as another kind of file does.
class TextInput {
public:
    /// The longest line or cell that a reader may ask to see whole.
    static constexpr std::size_t reach = 1 << 20;

    TextInput(const std::string& path, const LoadOptions& options);

    /// For messages.
    const std::string& name() const { return source_->name(); }
    /// Makes `unread` longer than `bytes`, or else all that is left, and gives whether that moved it.
    bool require(std::size_t bytes = reach) {
        if (unread.size() > bytes || ended_) return false;
        refill(bytes);
        return true;
    }
    /// Whether `unread` is all that is left.
    bool ended() const { return ended_; }
    /// The most bytes that may be left.
    std::uint64_t most_left() const { return unread.size() + source_->most_left(); }

    /// A zero byte follows it, so that a scan for digits needs no other end.
    std::string_view unread;

private:
    void refill(std::size_t bytes);

    std::unique_ptr<ByteSource> source_;
    std::string buffer_;
    bool ended_ = false;
};

/// Refuses a file whose first bytes show a spreadsheet, an archive or the like, saying what to do.
void refuse_foreign_format(const std::string& name, std::string_view start);

}  // namespace clave::detail
