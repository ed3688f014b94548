"""The exceptions of the C++ library."""

import numpy


class Error(Exception):
    """The base of every exception that Clave raises."""


class UsageError(Error, ValueError):
    """A call that cannot be right as written. Its arrays are as they were."""


class CheckError(UsageError):
    """Check mode caught a kernel writing where it must not. Its arrays are as they were before the launch."""


class LinAlgError(UsageError, numpy.linalg.LinAlgError):
    """A matrix that the operation cannot take, such as a singular one."""


class UnsupportedError(UsageError, TypeError):
    """An argument or a type that NumPy takes and Clave does not."""


class BuildError(Error):
    """The device's compiler refused the source. The message holds its log."""


class DeviceError(Error):
    """The device or its driver failed, or there is none."""

    status: int = 0
    """The OpenCL status code, or 0 where no OpenCL call failed."""


class OutOfMemory(Error, MemoryError):
    """The device cannot hold what was asked. It stays usable."""


class FileError(Error, OSError):
    """A file cannot be read, understood or written."""


class SubscriptError(UsageError, IndexError):
    """A subscript that the array does not have."""


class ForeignOperand(UnsupportedError):
    """An operand whose own library must answer, such as a data frame, whose labels would be lost."""
