#include "run/argument.hpp"

#include "items.hpp"
#include "values.hpp"

#include <clave/error.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>

namespace clave::cli {
namespace {

/// Each parameter draws other random numbers, and the same ones on every run.
std::uint64_t seed_of(const std::string& name) {
    std::uint64_t seed = 0;
    for (const char c : name) seed = seed * 1000003 + static_cast<unsigned char>(c);
    return seed << 16;
}

std::optional<Sampler> sampler_of(const std::string& text) {
    // In the order of their enums.
    constexpr std::array<std::string_view, 2> filters{"nearest", "linear"};
    constexpr std::array<std::string_view, 5> modes{"none", "clamp_to_edge", "clamp", "repeat",
                                                    "mirrored_repeat"};
    std::optional<Filter> filter;
    std::optional<Addressing> addressing;
    Sampler sampler;
    for (const std::string& word : comma_separated(call_argument(text, "sampler").value_or(text))) {
        const auto* as_filter = std::find(filters.begin(), filters.end(), word);
        const auto* as_mode = std::find(modes.begin(), modes.end(), word);
        if (as_filter != filters.end() && !filter) {
            sampler.filter = *(filter = static_cast<Filter>(as_filter - filters.begin()));
        } else if (as_mode != modes.end() && !addressing) {
            sampler.addressing = *(addressing = static_cast<Addressing>(as_mode - modes.begin()));
        } else if (word == "normalized") {
            sampler.normalized = true;
        } else if (!word.empty()) {
            return std::nullopt;
        }
    }
    return sampler;
}

/// The one type of all the numbers in a vector or an array that has no gaps.
std::optional<DType> uniform_type(DType item) {
    const auto fields = item.fields();
    const DType part = fields.size() == 1 && fields[0].shape.rank() > 0 ? fields[0].dtype : item;
    if (part.scalar() == ScalarType::structure || (fields.size() == 1 && part.lanes() == 3))
        return std::nullopt;
    if (fields.size() == 1 && fields[0].shape.size() * part.size() != item.size()) return std::nullopt;
    return part.scalar();
}

/// Whether complex numbers go to this type as pairs of its lanes.
bool takes_as_pairs(const AnyView& value, DType item) {
    return value.dtype().is_complex() && item.lanes() == 2 && DType(item.scalar()).is_float();
}

}  // namespace

std::string example_value(const Parameter& parameter) {
    switch (parameter.kind) {
        case ParameterKind::value:
            return parameter.dtype.is_number() ? "a number" : "its numbers in a list, as [1,2,3]";
        case ParameterKind::local: return "local(count)";
        case ParameterKind::image: return "an array of height x width x channels";
        case ParameterKind::sampler:
            return "sampler(nearest or linear, none or clamp_to_edge or clamp or repeat or mirrored_repeat, "
                   "normalized)";
        default: return "a file, or an array such as zeros(512)";
    }
}

Argument::Argument(const Device& device, const Kernel& kernel, std::size_t index, const std::string& text)
    : parameter_(kernel.parameters().at(index)) {
    const auto read = [&](const std::string& expression) -> AnyView {
        return read_array(parameter_.name, expression, {},
                          {device, real_for(device, parameter_.dtype), seed_of(parameter_.name)});
    };
    const std::optional<std::string> count = call_argument(text, "local");
    if (count.has_value() != (parameter_.kind == ParameterKind::local))
        refuse("give " + example_value(parameter_));

    if (count) {
        const AnyArray items = convert(read(*count), ScalarType::int64, false);
        if (items.shape().rank() != 0) refuse("give one count");
        std::int64_t number = 0;
        items.view().item(&number);
        arg_ = local(number);
    } else if (parameter_.kind == ParameterKind::sampler) {
        const std::optional<Sampler> sampler = sampler_of(text);
        if (!sampler) refuse("give " + example_value(parameter_) + ", with any part left out");
        arg_ = *sampler;
    } else if (parameter_.kind == ParameterKind::value) {
        read_by_value(read(text), kernel.described_type(index));
    } else if (parameter_.kind == ParameterKind::image) {
        read_image(read(text), names_a_typed_file(text));
    } else if (text != "null" && text != "nullptr") {
        read_pointer(read(text), kernel, index, text);
    }
}

void Argument::refuse(const std::string& advice) const {
    throw UsageError(fmt::format("'{}' is '{}'; {}", parameter_.name, parameter_.type_name, advice));
}

AnyArray Argument::convert(const AnyView& value, DType dtype, bool from_file) const {
    try {
        Converted converted = convert_items(value, dtype, parameter_.name);
        if (converted.rounded && from_file) {
            fmt::print(stderr, "clave: warning: the {} numbers of '{}' were rounded to {}\n",
                       value.dtype().is_number() ? value.dtype().name() : "float64", parameter_.name,
                       dtype.is_half() ? dtype.name() : "float32");
        }
        return std::move(converted.items);
    } catch (const UsageError& error) {
        refuse(error.what());
    }
}

AnyView Argument::as_declared(const AnyView& value, DType dtype, bool from_file) const {
    if (takes_as_pairs(value, dtype))
        return value.reshape({value.size(), 1}).as(detail::part_type(value.dtype().scalar()));
    if (!parameter_.is_half || value.dtype() == ScalarType::uint16) return value;
    return convert(value, ScalarType::float16, from_file).view().as(ScalarType::uint16);
}

void Argument::read_by_value(const AnyView& given, DType dtype) {
    const AnyView value = as_declared(given, dtype, false);
    const bool one_number = value.size() == 1 && value.dtype().is_number();
    if (dtype.is_number() && !one_number)
        refuse(fmt::format("give a number, not an array of shape {}", value.shape().to_string()));
    const AnyArray items = convert(value, dtype, false);
    if (items.size() != 1) refuse(fmt::format("give one item, not {}", items.size()));
    const AnyMapping bytes = items.view().map_read();
    arg_ = Arg(dtype, bytes.data());
    if (dtype.is_number()) number_ = Number(parameter_.is_half ? ScalarType::float16 : dtype, bytes.data());
}

void Argument::read_pointer(const AnyView& given, const Kernel& kernel, std::size_t index,
                            const std::string& text) {
    const bool from_file = names_a_typed_file(text);
    const bool is_zeros = call_argument(text, "zeros").has_value();
    if (given.shape().rank() == 0 && !from_file)
        refuse(fmt::format("give an array, such as [{}] or zeros(512)", text));
    if (!parameter_.has_dtype && !from_file) refuse("that gives the items no type, so give a .npy file");

    const DType dtype = parameter_.has_dtype ? kernel.described_type(index) : given.dtype();
    const AnyView value = as_declared(given, dtype, from_file);
    const std::optional<DType> number = uniform_type(dtype);
    if (!number && is_zeros && value.shape().rank() == 1) {
        items_ = AnyArray(AnyExpr::zeros(value.device(), dtype, value.shape()));
    } else {
        items_ = convert(value, dtype, from_file);
    }
    arg_ = items_;
    shown_ = items_;
    if (!number) return;
    if (takes_as_pairs(given, dtype)) {
        shown_ = items_.as(detail::complex_type(dtype.scalar())).reshape(given.shape());
    } else if (!dtype.is_number()) {
        shown_ = items_.reshape({items_.size(), 1}).as(*number);
        if (dtype.lanes() == 3) shown_ = shown_.slice(0, 3, 1, Axis{1});
        if (shown_.is_contiguous() && value.dtype().is_number()) shown_ = shown_.reshape(value.shape());
    }
    if (parameter_.is_half && given.dtype() != ScalarType::uint16) shown_ = shown_.as(ScalarType::float16);
    // A search compares the arguments themselves, so they must say what their numbers are.
    if ((shown_.dtype().is_half() || shown_.dtype().is_complex()) &&
        shown_.size() * shown_.dtype().size() == items_.size() * dtype.size() && dtype.lanes() != 3)
        arg_ = shown_;
}

void Argument::read_image(const AnyView& value, bool from_file) {
    if (parameter_.image_dimensions == 0) refuse("Clave's images are image1d_t, image2d_t and image3d_t");
    const DType given = value.dtype();
    const bool narrow = given.is_integer() && given.size() <= 2;
    DType seen_as = parameter_.dtype;
    if (!parameter_.has_dtype) {
        if (!from_file || given.size() != 4) {
            refuse(
                "the source does not show one type for its pixels, so give a .npy file of the type that the "
                "kernel will use: float32, int32 or uint32");
        }
        seen_as = given;
    }

    const bool as_it_is = narrow && (seen_as.is_float() || seen_as.is_signed() == given.is_signed());
    const AnyView pixels = as_it_is ? value : convert(value, seen_as, from_file).view();
    try {
        image_ = Image(parameter_.image_dimensions, pixels,
                       as_it_is && seen_as.is_float() ? Pixels::normalized : Pixels::exact);
    } catch (const UsageError& error) {
        refuse(error.what());
    }
    arg_ = image_;
}

AnyArray Argument::contents() const { return image_ ? image_.to_array() : shown_.clone(); }

void Argument::restore(const AnyView& contents) const {
    image_ ? image_.assign(contents) : shown_.assign(contents);
}

}  // namespace clave::cli
