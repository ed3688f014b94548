#include "c_api/status.hpp"

#include <clave/device.hpp>

#include <algorithm>
#include <array>
#include <new>
#include <span>

namespace clave::c_api {
namespace {

// A plain array needs no memory when there is none left, and no destructor: exit handlers may still fail.
thread_local std::array<char, 16 << 10> last_message{};

/// Stores the whole UTF-8 characters that fit and a final zero, and gives the room from that zero on.
std::span<char> put_text(std::span<char> room, std::string_view text) noexcept {
    std::size_t count = std::min(text.size(), room.size() - 1);
    while (count > 0 && count < text.size() && (text[count] & 0xC0) == 0x80) --count;
    *std::copy_n(text.begin(), count, room.begin()) = '\0';
    return room.subspan(count);
}

/// The status and the message of the exception being handled.
std::pair<std::int32_t, const char*> current_failure() noexcept {
    try {
        throw;
    } catch (const HandleError& error) {
        return {CLAVE_ERROR_HANDLE, error.what()};
    } catch (const Truncated& error) {
        return {CLAVE_ERROR_TRUNCATED, error.what()};
    } catch (const CheckError& error) {
        return {CLAVE_ERROR_CHECK, error.what()};
    } catch (const UsageError& error) {
        return {CLAVE_ERROR_USAGE, error.what()};
    } catch (const BuildError& error) {
        return {CLAVE_ERROR_BUILD, error.what()};
    } catch (const DeviceError& error) {
        return {CLAVE_ERROR_DEVICE, error.what()};
    } catch (const OutOfMemory& error) {
        return {CLAVE_ERROR_OUT_OF_MEMORY, error.what()};
    } catch (const FileError& error) {
        return {CLAVE_ERROR_FILE, error.what()};
    } catch (const std::bad_alloc&) {
        return {CLAVE_ERROR_OUT_OF_MEMORY, "the host is out of memory"};
    } catch (const std::exception& error) {
        return {CLAVE_ERROR_OTHER, error.what()};
    } catch (...) {
        return {CLAVE_ERROR_OTHER, "an exception of unknown type was thrown"};
    }
}

}  // namespace

std::int32_t record_failure(const char* function) noexcept {
    const auto [status, message] = current_failure();
    put_text(put_text(put_text(last_message, function), ": "), message);
    return status;
}

TextResult::TextResult(char* buffer, std::int32_t capacity, std::int32_t* length)
    : buffer_(buffer), capacity_(capacity), length_(length) {
    if (buffer != nullptr && capacity > 0) *buffer = '\0';
    clear_results(length);
    if (capacity < 0) fail("the capacity {} is negative", capacity);
    if (buffer == nullptr && capacity > 0) fail("the buffer is null, but its capacity is {}", capacity);
}

void TextResult::set(std::string_view text) const {
    *length_ = static_cast<std::int32_t>(text.size());
    if (capacity_ == 0) return;
    put_text({buffer_, static_cast<std::size_t>(capacity_)}, text);
    if (*length_ >= capacity_) {
        fail<Truncated>("the text takes {} bytes with its final zero, and the buffer has {}", text.size() + 1,
                        capacity_);
    }
}

}  // namespace clave::c_api

using namespace clave::c_api;

const char* CLAVE_CALL clave_last_error() { return last_message.data(); }

int32_t CLAVE_CALL clave_copy_last_error(char* buffer, int32_t capacity, int32_t* length) {
    try {
        TextResult(buffer, capacity, length).set(last_message.data());
        return CLAVE_OK;
    } catch (...) {
        return current_failure().first;
    }
}

int32_t CLAVE_CALL clave_version(char* buffer, int32_t capacity, int32_t* length) {
    return guarded(__func__, [&] { TextResult(buffer, capacity, length).set(clave::version()); });
}
