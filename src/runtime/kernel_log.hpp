#pragma once

#include <string>
#include <utility>
#include <vector>

namespace clave::detail {

/// While it lives, the source of each built-in kernel that this thread uses goes to a list, or with null to
/// none.
class KernelLog {
public:
    explicit KernelLog(std::vector<std::string>* sources) : outer_(std::exchange(current, sources)) {}
    KernelLog(const KernelLog&) = delete;
    KernelLog& operator=(const KernelLog&) = delete;
    ~KernelLog() { current = outer_; }

    static inline thread_local std::vector<std::string>* current = nullptr;

private:
    std::vector<std::string>* outer_;
};

}  // namespace clave::detail
