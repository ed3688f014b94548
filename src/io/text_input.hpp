#pragma once

#include "core/file.hpp"
#include "core/meter.hpp"

#include <cstdint>
#include <cstdio>
#include <memory>
#include <string>
#include <string_view>

namespace clave::detail {

/// A text file, a pipe or standard input (`-`), read through a small buffer, less its byte order mark.
/// Refuses one that is empty, or that starts as another kind of file does.
class TextInput {
public:
    /// The longest line or cell that a reader may ask to see whole.
    static constexpr std::size_t reach = 1 << 20;

    TextInput(const std::string& path, Observer* observer);

    /// For messages.
    const std::string& name() const { return name_; }
    /// Moves `unread`, if need be, to make it longer than `bytes` or else all that is left.
    void require(std::size_t bytes = reach) {
        if (unread.size() <= bytes && !ended_) refill(bytes);
    }
    /// Whether `unread` is all that is left.
    bool ended() const { return ended_; }
    /// The most bytes that may be left.
    std::uint64_t most_left() const;

    /// A zero byte follows it, so that a scan for digits needs no other end.
    std::string_view unread;

private:
    void refill(std::size_t bytes);

    std::string name_;
    std::unique_ptr<std::FILE, CloseFile> file_;  ///< null for standard input
    Meter meter_;
    std::string buffer_;
    std::uint64_t taken_ = 0;
    bool ended_ = false;
};

/// Refuses a file whose first bytes show a spreadsheet, an archive or the like, saying what to do.
void refuse_foreign_format(const std::string& name, std::string_view start);

}  // namespace clave::detail
