// Windows has no iconv. Its own calls take UTF-16LE, and code pages by their numbers.

#include "os/decoder.hpp"

#include <windows.h>

#include <cstdlib>
#include <cstring>

namespace clave::detail::os {
namespace {

constexpr UINT utf16_page = 1200;

class CodePage final : public Decoder {
public:
    explicit CodePage(UINT page) : page_(page) {}

    bool decode(std::string& bytes, std::string& text, bool is_last) override {
        std::wstring wide(bytes.size(), L'\0');
        std::size_t taken = bytes.size();
        int count = 0;
        if (page_ == utf16_page) {
            std::memcpy(wide.data(), bytes.data(), taken);
            count = static_cast<int>(taken / 2);
            if (count != 0 && IS_HIGH_SURROGATE(wide[count - 1])) --count;
            taken = 2 * static_cast<std::size_t>(count);
        } else {
            // These bytes are never a part of a longer character.
            if (!is_last) taken = bytes.find_last_of("\t\n\r ,;") + 1;
            count = MultiByteToWideChar(page_, MB_ERR_INVALID_CHARS, bytes.data(), static_cast<int>(taken),
                                        wide.data(), static_cast<int>(wide.size()));
        }
        if (taken == 0) return true;
        std::string utf8(3 * static_cast<std::size_t>(count), '\0');
        utf8.resize(WideCharToMultiByte(CP_UTF8, WC_ERR_INVALID_CHARS, wide.data(), count, utf8.data(),
                                        static_cast<int>(utf8.size()), nullptr, nullptr));
        bytes.erase(0, taken);
        text += utf8;
        return !utf8.empty();
    }

private:
    UINT page_;
};

}  // namespace

std::unique_ptr<Decoder> open_decoder(const std::string& encoding) {
    const char* const name = encoding.c_str();
    if (_stricmp(name, "utf-16le") == 0) return std::make_unique<CodePage>(utf16_page);
    UINT page = _stricmp(name, "utf-8") == 0 ? CP_UTF8 : 0;
    if (_stricmp(name, "latin1") == 0) page = 28591;
    if (_stricmp(name, "shift_jis") == 0) page = 932;
    if (_strnicmp(name, "cp", 2) == 0) page = std::strtoul(name + 2, nullptr, 10);
    return page != 0 && IsValidCodePage(page) ? std::make_unique<CodePage>(page) : nullptr;
}

}  // namespace clave::detail::os
