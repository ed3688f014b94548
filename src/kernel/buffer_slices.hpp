#pragma once

#include "array/storage.hpp"
#include "kernel/sub_buffer.hpp"

#include <vector>

namespace clave::detail {

/// Gives a user's kernel a pointer into the middle of a buffer, for one launch. OpenCL can do that only at
/// aligned offsets, through a sub-buffer; at any other, the kernel works on a copy.
class BufferSlices {
public:
    explicit BufferSlices(Context& context) : context_(context) {}

    /// A buffer that starts where the range does. `may_be_shared` says that other threads may use this one.
    cl_mem open(cl_mem buffer, ByteRange range, Use use, bool may_be_shared);
    /// Whether a copy of another range overlaps this one, and one of the two is written.
    bool copy_conflicts(cl_mem buffer, ByteRange range, Use use) const;
    bool has_copies() const { return !copies_.empty(); }
    /// Call after the launch.
    void write_back();

private:
    struct Copy {
        cl_mem buffer;
        ByteRange range;
        Buffer memory;
        bool written;
    };

    cl_mem open_copy(cl_mem buffer, ByteRange range, Use use);

    Context& context_;
    std::vector<SubBuffer> sub_buffers_;
    std::vector<Copy> copies_;
};

}  // namespace clave::detail
