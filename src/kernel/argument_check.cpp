#include "kernel/argument_check.hpp"

#include "array/storage.hpp"
#include "core/access.hpp"
#include "core/fail.hpp"
#include "core/message.hpp"
#include "core/text.hpp"
#include "kernel/image.hpp"
#include "types/structs.hpp"
#include "types/types.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace clave::detail {
namespace {

using Kind = ArgData::Kind;

std::string describe(const ArgData& arg) {
    switch (arg.kind) {
        case Kind::null: return "nullptr";
        case Kind::number: return fmt::format("the {} {}", arg.number.dtype(), arg.number);
        case Kind::value: return fmt::format("a {}", arg.value_type);
        case Kind::local: return fmt::format("local({})", arg.local_count);
        case Kind::sampler: return "a Sampler";
        case Kind::image:
            return arg.image ? fmt::format("a {}D Image of {}", arg.image.dimensions(), arg.image.dtype())
                             : "an Image";
        default: return fmt::format("{}<{}>", arg.is_expression ? "Expr" : "Array", arg.array.dtype());
    }
}

/// What a typedef or a struct's name stands for, where the type's name does not show it.
std::string resolved_type(const Parameter& parameter) {
    const DType dtype = parameter.dtype;
    if (!parameter.has_dtype || parameter.kind == ParameterKind::image) return {};
    if (dtype.scalar() != ScalarType::structure) {
        const auto words = split(parameter.type_name, " *");
        if (words.back() == opencl_name(dtype.scalar(), dtype.lanes())) return {};
    }
    return fmt::format(" ({})", dtype);
}

std::string_view image_functions(ScalarType pixel) {
    if (pixel == ScalarType::float32)
        return "read_imagef or write_imagef, which take float or Pixels::normalized";
    return pixel == ScalarType::int32
               ? "read_imagei or write_imagei, which take signed integers with Pixels::exact"
               : "read_imageui or write_imageui, which take unsigned integers with Pixels::exact";
}

}  // namespace

void ArgumentCheck::refuse(std::string_view advice) const {
    fail("{}: argument {} '{}' is '{}'{} but got {}{}{}", kernel_.native.name(), index_ + 1, parameter_.name,
         parameter_.type_name, resolved_type(parameter_), describe(arg_), advice.empty() ? "" : "; ", advice);
}

Number ArgumentCheck::number() const {
    if (arg_.kind != Kind::number) refuse("pass a number");
    if (parameter_.is_half && arg_.number.dtype() != ScalarType::uint16)
        refuse("it would not keep its value");
    if (const auto passed = arg_.number.as(parameter_.dtype.scalar())) return *passed;
    refuse("it would not keep its value");
}

void ArgumentCheck::value() const {
    if (!parameter_.has_dtype) refuse("the device's compiler gives no size for this type");
    if (arg_.kind != Kind::value || arg_.value_type != parameter_.dtype) {
        refuse(parameter_.dtype.lanes() > 1
                   ? fmt::format("pass a clave::{}",
                                 opencl_name(parameter_.dtype.scalar(), parameter_.dtype.lanes()))
                   : "pass a struct with the device's layout, in which a float3 takes 16 bytes");
    }
    fields(arg_.value_type);
}

void ArgumentCheck::fields(DType given) const {
    if (!has_layout(given) || kernel_.agreed_fields[index_] == Access::fields_id(given)) return;
    DType wanted = kernel_.described_type(index_, given);
    if (kernel_.signature.types[index_].part == given)
        wanted = wanted.has_fields() ? wanted.fields()[0].dtype : wanted;
    if (given.has_fields() && !wanted.has_fields()) {
        refuse(
            "its fields cannot be found in the device's struct, as when that is a union; pass a type without "
            "CLAVE_STRUCT");
    }
    if (const std::string difference = layout_difference(given, wanted, "the device's"); !difference.empty())
        refuse(difference + "; to pass its bytes as they are, wrap the struct in a union");
    kernel_.agreed_fields[index_] = Access::fields_id(given);
}

void ArgumentCheck::same_device(const Device& device) const {
    if (device == kernel_.device) return;
    if (Access::context(device)->device() == kernel_.context.device()) {
        refuse("it is on another queue than the kernel; share its buffer with opencl::adopt");
    }
    refuse(fmt::format("it is on device {} ({}), and the kernel on {} ({})", device.info().id,
                       device.info().name, kernel_.device.info().id, kernel_.device.info().name));
}

// PoCL tells these parameters by their type's name. Under another it reads zeros from an image, and aborts on
// a sampler.
void ArgumentCheck::require_own_name(std::string_view name) const {
    if (kernel_.context.pocl_version() != 0 && parameter_.type_name != name) {
        refuse(fmt::format("PoCL cannot pass it through a typedef, so declare the parameter as {}", name));
    }
}

cl_mem ArgumentCheck::image(std::span<const Arg> args) const {
    const int dimensions = parameter_.image_dimensions;
    if (dimensions == 0) refuse("Clave's images are image1d_t, image2d_t and image3d_t");
    require_own_name(std::array{"image1d_t", "image2d_t", "image3d_t"}.at(dimensions - 1));
    if (arg_.kind != Kind::image) refuse(fmt::format("pass clave::Image({}, pixels)", dimensions));
    if (!arg_.image) refuse("it is default-constructed or moved from");
    const ImageData& image = *Access::image(arg_.image);
    same_device(image.device);
    if (image.extents.rank != dimensions) refuse("the dimensions differ");
    const ImageUse& use = kernel_.signature.types[index_].image;
    if (use.mixes_types) refuse("the kernel takes its pixels as several types, and an image has one");
    if (!use.pixel_types.empty() && !use.pixel_types.contains(image.seen_as)) {
        std::vector<std::string_view> ways(use.pixel_types.size());
        std::transform(use.pixel_types.begin(), use.pixel_types.end(), ways.begin(), image_functions);
        refuse(fmt::format("the kernel uses {}", fmt::join(ways, ", and ")));
    }
    if (image.seen_as == ScalarType::float32) return image.memory.get();
    constexpr std::string_view advice = "which OpenCL defines only for float and Pixels::normalized";
    if (use.filters_integers) refuse(fmt::format("the kernel reads it with CLK_FILTER_LINEAR, {}", advice));
    for (const std::size_t i : use.integer_samplers) {
        if (i < args.size() && Access::data(args[i]).sampler.filter == Filter::linear) {
            refuse(fmt::format("the kernel reads it through '{}', a linear sampler, {}",
                               kernel_.signature.parameters[i].name, advice));
        }
    }
    return image.memory.get();
}

cl_sampler ArgumentCheck::sampler() const {
    require_own_name("sampler_t");
    if (arg_.kind != Kind::sampler) refuse("pass a clave::Sampler");
    const auto& [filter, addressing, normalized] = arg_.sampler;
    if (addressing >= Addressing::repeat && !normalized)
        refuse("a sampler that repeats needs normalized coordinates");
    constexpr std::array<cl_addressing_mode, 5> modes{CL_ADDRESS_NONE, CL_ADDRESS_CLAMP_TO_EDGE,
                                                      CL_ADDRESS_CLAMP, CL_ADDRESS_REPEAT,
                                                      CL_ADDRESS_MIRRORED_REPEAT};
    return kernel_.context.sampler(normalized, modes.at(static_cast<std::size_t>(addressing)),
                                   filter == Filter::linear ? CL_FILTER_LINEAR : CL_FILTER_NEAREST);
}

void ArgumentCheck::array() const {
    if (arg_.kind == Kind::null) return;
    if (arg_.kind != Kind::array) refuse("pass an array, a view or nullptr");
    const AnyView& array = arg_.array;
    if (!Access::storage(array)) refuse("it is default-constructed or moved from");
    same_device(Access::storage(array)->device());
    if (parameter_.has_dtype && array.dtype() != parameter_.dtype) array_type();
    if (parameter_.has_dtype) fields(array.dtype());
    if (!array.is_contiguous()) refuse("the view is not contiguous, so clone() it");
    if (arg_.is_expression && !parameter_.is_const) {
        refuse(
            "what the kernel writes there would be lost: assign the expression to an Array first (auto keeps "
            "it an expression), or add const to the parameter");
    }
    if (!array.is_writable() && !parameter_.is_const && !arg_.only_read) {
        refuse(
            "it is const and the kernel may write it: add const to the parameter, or pass read_only(array)");
    }
    const std::uint64_t bytes = array.size() * array.dtype().size();
    const std::uint64_t limit = kernel_.context.info().constant_memory;
    if (parameter_.kind == ParameterKind::constant && bytes > limit) {
        refuse(fmt::format("its {} are over the device's {} of constant memory, so use 'global const'",
                           size_text(bytes), size_text(limit)));
    }
}

void ArgumentCheck::array_type() const {
    const DType given = arg_.array.dtype();
    const DType wanted = parameter_.dtype;
    if (kernel_.signature.types[index_].part == given) {
        const std::uint64_t parts = wanted.size() / given.size();
        if (arg_.array.size() % parts == 0) return;
        refuse(fmt::format("its {} items are not a multiple of {}", arg_.array.size(), parts));
    }
    if (wanted.lanes() == 3 && given == wanted.scalar()) {
        refuse(
            "a three-lane vector takes the room of four, so read packed xyz with vload3 from a scalar "
            "pointer");
    }
    if (given == ScalarType::float16 && parameter_.is_half)
        refuse("the halves must be contiguous, and fill whole vectors of 2, 4, 8 or 16");
    if (given.is_half() && wanted == ScalarType::uint16 && !parameter_.is_half)
        refuse("to pass their bits, view them with as<std::uint16_t>()");
    refuse(given.size() == wanted.size() && !given.is_number()
               ? "if it has this layout, view it so with as<T>()"
               : "");
}

std::uint64_t ArgumentCheck::local_bytes(std::uint64_t taken) const {
    if (arg_.kind != Kind::local) refuse("pass clave::local(count)");
    const std::uint64_t item_size = parameter_.has_dtype ? parameter_.dtype.size() : 1;
    const std::uint64_t total = kernel_.context.info().local_memory;
    const std::uint64_t count =
        std::max<std::uint64_t>(arg_.local_count, 1);  // drivers refuse a size of zero
    if (count > (total - std::min(taken, total)) / item_size) {
        refuse(fmt::format("the device has {} bytes of local memory, and the kernel takes {} besides this",
                           total, taken));
    }
    return count * item_size;
}

void refuse_count(const UserKernel& kernel, std::size_t given) {
    const auto& parameters = kernel.signature.parameters;
    std::vector<std::string> listed;
    listed.reserve(parameters.size());
    for (const Parameter& parameter : parameters)
        listed.push_back(parameter.type_name + " " + parameter.name);
    fail("{}: takes {} argument{} after the range ({}) but got {}{}", kernel.native.name(), parameters.size(),
         parameters.size() == 1 ? "" : "s", fmt::join(listed, ", "), given,
         given < parameters.size() ? fmt::format("; '{}' is missing", parameters[given].name) : "");
}

}  // namespace clave::detail
