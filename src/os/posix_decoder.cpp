#include "os/decoder.hpp"

#include <iconv.h>

#include <cerrno>
#include <cstdint>

namespace clave::detail::os {
namespace {

class Iconv final : public Decoder {
public:
    explicit Iconv(iconv_t state) : state_(state, iconv_close) {}

    bool decode(std::string& bytes, std::string& text, bool is_last) override {
        char* in = bytes.data();
        std::size_t in_left = bytes.size();
        std::size_t out_left = 4 * in_left + 16;
        text.resize(text.size() + out_left);
        char* out = text.data() + text.size() - out_left;
        const bool is_valid =
            iconv(state_.get(), &in, &in_left, &out, &out_left) != SIZE_MAX || errno != EILSEQ;
        // Some encodings hold a letter back, in case an accent follows.
        if (is_last) iconv(state_.get(), nullptr, nullptr, &out, &out_left);
        text.resize(text.size() - out_left);
        bytes.erase(0, bytes.size() - in_left);
        return is_valid;
    }

private:
    std::unique_ptr<void, int (*)(iconv_t)> state_;
};

}  // namespace

std::unique_ptr<Decoder> open_decoder(const std::string& encoding) {
    iconv_t state = iconv_open("UTF-8", encoding.c_str());
    return reinterpret_cast<std::intptr_t>(state) == -1 ? nullptr : std::make_unique<Iconv>(state);
}

}  // namespace clave::detail::os
