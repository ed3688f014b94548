#pragma once

#include <clave/export.hpp>

#include <cstdint>
#include <stdexcept>
#include <string>

namespace clave {

/// The base of every exception that Clave throws.
class CLAVE_API Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// A call that cannot be right as written. Its arrays are as they were.
class CLAVE_API UsageError : public Error {
public:
    using Error::Error;
};

/// A subscript or an index that does not fit its array.
class CLAVE_API SubscriptError : public UsageError {
public:
    using UsageError::UsageError;
};

/// Check mode caught a kernel writing where it must not. Its arrays are as they were before the launch.
class CLAVE_API CheckError : public UsageError {
public:
    using UsageError::UsageError;
};

/// A matrix that an operation cannot take, such as a singular one. The message gives its place in the batch.
class CLAVE_API LinAlgError : public UsageError {
public:
    using UsageError::UsageError;
};

/// The device's compiler refused the source. The message holds its log.
class CLAVE_API BuildError : public Error {
public:
    using Error::Error;
};

/// The device or its driver failed, or there is none.
class CLAVE_API DeviceError : public Error {
public:
    explicit DeviceError(const std::string& message, std::int32_t status = 0)
        : Error(message), status_(status) {}

    /// The OpenCL status code, or 0 where no OpenCL call failed.
    std::int32_t status() const noexcept { return status_; }

private:
    std::int32_t status_;
};

/// The device cannot hold what was asked. It stays usable.
class CLAVE_API OutOfMemory : public Error {
public:
    using Error::Error;
};

/// A file cannot be read, understood or written.
class CLAVE_API FileError : public Error {
public:
    using Error::Error;
};

}  // namespace clave
