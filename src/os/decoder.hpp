#pragma once

#include <memory>
#include <string>

namespace clave::detail::os {

/// Turns text into UTF-8, a piece at a time.
class Decoder {
public:
    virtual ~Decoder() = default;

    /// Moves what it can of `bytes` to the end of `text`, and leaves a character that is cut short. False at
    /// bytes that the encoding does not have.
    virtual bool decode(std::string& bytes, std::string& text, bool is_last) = 0;
};

/// Null if the system knows no encoding of that name.
std::unique_ptr<Decoder> open_decoder(const std::string& encoding);

}  // namespace clave::detail::os
