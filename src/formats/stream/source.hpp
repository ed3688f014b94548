#pragma once

#include <clave/observer.hpp>

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace clave::detail {

/// Bytes that are read once, in order. Every failure is a `FileError` that names the file.
class ByteSource {
public:
    static constexpr std::uint64_t unknown_size = std::uint64_t{1} << 50;

    explicit ByteSource(std::string name) : name_(std::move(name)) {}
    ByteSource(const ByteSource&) = delete;
    ByteSource& operator=(const ByteSource&) = delete;
    virtual ~ByteSource() = default;

    /// For messages.
    const std::string& name() const { return name_; }
    /// Gives the count, which is short only at the end.
    std::size_t read(std::span<char> bytes);
    std::string read(std::size_t count);
    /// The next bytes, which stay unread.
    std::string_view peek(std::size_t count);
    std::uint64_t most_left() const { return ahead_.size() + most_unfetched(); }

private:
    /// As `read`, also when called again at the end.
    virtual std::size_t fetch(std::span<char> bytes) = 0;
    virtual std::uint64_t most_unfetched() const = 0;

    std::string name_;
    std::string ahead_;
};

/// A file, a pipe or standard input (`-`), byte for byte.
std::unique_ptr<ByteSource> open_source(const std::string& path, Observer* observer);

/// The text in UTF-8, as its byte order mark or else `encoding` says. With neither, the bytes as they are.
std::unique_ptr<ByteSource> in_utf8(std::unique_ptr<ByteSource> text, std::string encoding);

}  // namespace clave::detail
