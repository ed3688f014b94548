#include "ops/sequence.hpp"

#include "array/storage.hpp"
#include "core/access.hpp"
#include "core/embedded.hpp"
#include "evaluate/body_launch.hpp"
#include "evaluate/evaluate.hpp"
#include "graph/user_function.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace clave::detail {
namespace {

using fmt::format;

constexpr std::uint32_t own_argument_bytes = 128;
/// A sequence and its table share what the kernel leaves of the 1024 bytes that OpenCL promises.
constexpr std::uint32_t bytes_beside_one_of_two = (1024 + own_argument_bytes) / 2;

}  // namespace

Sequence::Sequence(std::string_view operation, const Device& device, const Shape& shape,
                   std::vector<Part> parts, int most_lanes)
    : Sequence(operation, device, shape, std::move(parts), most_lanes, own_argument_bytes) {}

Sequence::Sequence(std::string_view operation, const Device& device, const Shape& shape,
                   std::vector<Part> parts, int most_lanes, Table table)
    : Sequence(operation, device, shape, std::move(parts), most_lanes, bytes_beside_one_of_two) {
    table_ = std::make_shared<Sequence>(
        Sequence(operation, device, table.shape, std::move(table.parts), 1, bytes_beside_one_of_two));
}

Sequence::Sequence(std::string_view operation, const Device& device, const Shape& shape,
                   std::vector<Part> parts, int most_lanes, std::uint32_t other_argument_bytes)
    : operation_(operation), device_(device), parts_(std::move(parts)) {
    std::vector<AnyExpr> values;
    values.reserve(parts_.size());
    for (const Part& part : parts_) values.push_back(part.value);
    FusedOperands fused = fuse({operation, shape, other_argument_bytes}, device, values);
    body_ = std::move(fused.body);
    inputs_ = std::move(fused.inputs);
    body_.gpu_shape = context_of(device, operation).tuning().gpu_shape;
    const AxisList axes = moving_axes(shape);
    arrange_axes(body_, {&axes, 1});
    walk_along(body_, body_.rank - 1);
    body_.lanes = body_.rank == 1 ? std::min(widest_lanes(body_, 128), most_lanes) : 1;
    for (Stream& stream : body_.streams) {
        if (body_.gpu_shape && !is_aligned(body_, stream, body_.lanes)) stream.walk = Walk::strided;
    }
}

bool Sequence::reads(const AnyView& output) const {
    return std::ranges::any_of(body_.streams, [&](const Stream& stream) {
        return stream.storage == Access::storage(output).get() &&
               stream.dtype.size() == output.dtype().size() && stream.offset == Access::layout(output).offset;
    });
}

KernelPtr Sequence::kernel(std::string key, const char* name, const std::function<std::string()>& rest,
                           const Extras& extras, std::uint64_t most_registers) const {
    key += '\0';
    key += name + std::to_string(read_ahead_);
    if (extras.function != nullptr) key += extras.function->id;
    add_to_key(body_, key);
    Extras all = extras;
    if (table_) {
        all.second_body = &table_->body_;
        add_to_key(table_->body_, key);
    }
    const auto text = [&] { return source(all) + rest(); };
    return kernel_for(body_, device_, operation_, key, name, text, all, most_registers);
}

void Sequence::send_inputs() const {
    for (const Stream& stream : body_.streams) {
        if (stream.in_memory()) storage_of(stream).buffer(operation_, Use::read);
    }
    if (table_) table_->send_inputs();
}

void Sequence::add_arguments(Launch& launch) const {
    detail::add_arguments(launch, body_, operation_);
    if (table_) table_->add_arguments(launch);
}

Work Sequence::work(std::uint64_t other_bytes, std::uint64_t look_ups) const {
    Body all = body_;
    if (table_) all.steps.insert(all.steps.end(), table_->body_.steps.begin(), table_->body_.steps.end());
    return {title_of(all, operation_),
            moved_bytes(body_) + (table_ ? moved_bytes(table_->body_, look_ups) : 0) + other_bytes};
}

std::string Sequence::reader(std::string_view kind, int lanes) const {
    Lines members;
    Lines values;
    for (std::size_t i = 0; i < parts_.size(); ++i) {
        members.push_back(format("{} {};", type_name(parts_[i].value.dtype(), lanes), parts_[i].name));
        values.push_back(format("v{}", body_.results[i]));
    }
    return format(
        "typedef struct {{ {1} }} clave_{0};\n"
        "ALWAYS_INLINE clave_{0} clave_read_{0}({5}, const ulong index) {{\n"
        "    clave_keep_stores();\n    const int j = 0;\n    {2}\n    {3}\n    return "
        "(clave_{0}){{{4}}};\n}}\n",
        kind, fmt::join(members, " "),
        fmt::join(locate_streams(body_, 0, body_.rank, "offset", "at"), "\n    "),
        fmt::join(compute_steps(body_, lanes), "\n    "), fmt::join(values, ", "), parameters(body_));
}

std::string Sequence::source(const Extras& extras) const {
    Lines declared;
    Lines arguments;
    Lines table_arguments;
    list_parameters(body_, "", declared, arguments);
    std::string text = format("{}{}#define READ_AHEAD {}\n{}{}{}", declarations(body_, extras),
                              embedded("runtime/cooperation.cl"), read_ahead_,
                              embedded(body_.gpu_shape ? "codegen/access_gpu.cl" : "codegen/access_cpu.cl"),
                              reader("item", 1), reader("vector", body_.lanes));
    if (table_) {
        list_parameters(table_->body_, "_of_table", declared, table_arguments);
        text += format("{}#define LOOK_UP(index) clave_read_entry({}, index)\n", table_->reader("entry", 1),
                       fmt::join(table_arguments, ", "));
    }
    text += format("#define PARAMETERS {}\n#define OWN_ARGUMENTS {}\n#define ARGUMENTS OWN_ARGUMENTS{}{}\n",
                   fmt::join(declared, ", "), fmt::join(arguments, ", "), table_ ? ", " : "",
                   fmt::join(table_arguments, ", "));

    Lines unpack;
    for (const Part& part : parts_) {
        std::string macro(part.name);
        for (char& c : macro) c = static_cast<char>(c >= 'a' && c <= 'z' ? c - 'a' + 'A' : c);
        text += format("#define {}_TYPE {}\n", macro, type_name(part.value.dtype(), 1));
        for (int lane = 0; lane < body_.lanes; ++lane) {
            unpack.push_back(format("(items)[{0}].{1} = (vector).{1}{2};", lane, part.name,
                                    body_.lanes == 1 ? "" : lane_of(part.value.dtype(), lane)));
        }
    }
    return text + define("UNPACK(items, vector)", unpack) +
           "#define READ_ITEM(index) clave_read_item(OWN_ARGUMENTS, index)\n"
           "#define READ_VECTOR(index) clave_read_vector(OWN_ARGUMENTS, index)\n";
}

}  // namespace clave::detail
