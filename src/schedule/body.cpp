#include "schedule/body.hpp"

#include "core/layout.hpp"

#include <algorithm>

namespace clave::detail {

Layout Stream::layout(const Shape& shape) const {
    Layout result{shape, {}, offset};
    std::copy_n(strides.begin(), Shape::max_rank, result.strides);
    return result;
}

Stream make_stream(Stream::Role role, DType dtype, int buffer, const Layout& layout, const Shape& shape) {
    const Layout spread = broadcast_layout(layout, shape);
    Stream stream{role, dtype, buffer, nullptr, distinct_items(layout), spread.offset};
    std::copy_n(spread.strides, Shape::max_rank, stream.strides.begin());
    stream.is_dense = role == Stream::Role::output && is_dense(layout);
    return stream;
}

std::uint8_t Body::read(const Stream& stream) {
    const NodeKind kind = stream.in_memory() ? NodeKind::input : NodeKind::position;
    for (std::size_t i = 0; i < steps.size(); ++i) {
        if (steps[i].kind != kind) continue;
        const Stream& other = streams[steps[i].operands[0]];
        if (other.buffer == stream.buffer && other.dtype == stream.dtype && other.offset == stream.offset &&
            other.strides == stream.strides)
            return static_cast<std::uint8_t>(i);
    }
    steps.push_back({kind, stream.dtype, nullptr, 0, {static_cast<std::uint8_t>(streams.size())}});
    streams.push_back(stream);
    return static_cast<std::uint8_t>(steps.size() - 1);
}

bool Body::is_costly() const { return std::ranges::any_of(steps, &Step::is_costly); }

const char* Body::fault() const {
    for (const Step& step : steps) {
        if (step.map() != nullptr && step.map()->fault != nullptr) return step.map()->fault;
    }
    return nullptr;
}

}  // namespace clave::detail
