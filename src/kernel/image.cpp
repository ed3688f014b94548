#include "kernel/image.hpp"

#include "array/storage.hpp"
#include "core/access.hpp"
#include "core/fail.hpp"
#include "evaluate/evaluate.hpp"

#include <algorithm>
#include <array>

namespace clave {
namespace detail {
namespace {

cl_channel_type channel_type(DType lane, Pixels meaning) {
    const bool normalized = meaning == Pixels::normalized;
    if (normalized && (!lane.is_integer() || lane.size() > 2)) {
        fail("Image: only 8 and 16-bit integers can be normalized, not {}", lane);
    }
    switch (lane.scalar()) {
        case ScalarType::float32: return CL_FLOAT;
        case ScalarType::int8: return normalized ? CL_SNORM_INT8 : CL_SIGNED_INT8;
        case ScalarType::uint8: return normalized ? CL_UNORM_INT8 : CL_UNSIGNED_INT8;
        case ScalarType::int16: return normalized ? CL_SNORM_INT16 : CL_SIGNED_INT16;
        case ScalarType::uint16: return normalized ? CL_UNORM_INT16 : CL_UNSIGNED_INT16;
        case ScalarType::int32: return CL_SIGNED_INT32;
        case ScalarType::uint32: return CL_UNSIGNED_INT32;
        default:
            fail("Image: pixels are float32 or integers of up to 32 bits, not {}; cast them first", lane);
    }
}

void read_geometry(ImageData& image, int dimensions) {
    if (dimensions < 1 || dimensions > 3) fail("Image: it has 1, 2 or 3 dimensions, not {}", dimensions);
    const Shape& shape = image.shape;
    const bool channel_axis = shape.rank() == dimensions + 1 && image.dtype.lanes() == 1;
    image.channels = channel_axis ? shape[dimensions] : static_cast<std::uint64_t>(image.dtype.lanes());
    if ((shape.rank() != dimensions && !channel_axis) || image.channels > 4 || shape.size() == 0) {
        constexpr std::array axes{"width", "height, width", "depth, height, width"};
        fail("Image: {} of shape {} is no {}D image, which is ({}) with 1 to 4 channels and is not empty",
             image.dtype, shape, dimensions, axes.at(dimensions - 1));
    }
    image.extents.rank = dimensions;
    std::reverse_copy(shape.begin(), shape.begin() + dimensions, image.extents.values);
}

void require_within_limits(const Context& context, const ImageData& image) {
    if (!context.info().has_images) fail("Image: {} has no images", context.info().name);
    constexpr std::array<cl_uint, 2> flat{CL_DEVICE_IMAGE2D_MAX_WIDTH, CL_DEVICE_IMAGE2D_MAX_HEIGHT};
    constexpr std::array<cl_uint, 3> deep{CL_DEVICE_IMAGE3D_MAX_WIDTH, CL_DEVICE_IMAGE3D_MAX_HEIGHT,
                                          CL_DEVICE_IMAGE3D_MAX_DEPTH};
    constexpr std::array names{"width", "height", "depth"};
    const int rank = image.extents.rank;
    for (int axis = 0; axis < rank; ++axis) {
        const auto limit =
            query<std::size_t>(clGetDeviceInfo, context.device(), rank == 3 ? deep.at(axis) : flat.at(axis));
        if (image.extents.values[axis] > limit) {
            fail("Image: the {} {} is over the {} that a {}D image has at most on {}", names.at(axis),
                 image.extents.values[axis], limit, rank, context.info().name);
        }
    }
}

bool supports(const Context& context, cl_mem_object_type type, cl_image_format format) {
    cl_uint count = 0;
    const auto list = [&](cl_uint room, cl_image_format* formats) {
        check_device(
            clGetSupportedImageFormats(context.handle(), CL_MEM_READ_WRITE, type, room, formats, &count),
            "listing the image formats");
    };
    list(0, nullptr);
    std::vector<cl_image_format> formats(count);
    if (count != 0) list(count, formats.data());
    return std::any_of(formats.begin(), formats.end(), [&](const cl_image_format& known) {
        return known.image_channel_order == format.image_channel_order &&
               known.image_channel_data_type == format.image_channel_data_type;
    });
}

void create(Context& context, ImageData& image, cl_channel_type type) {
    constexpr std::array<cl_mem_object_type, 3> kinds{CL_MEM_OBJECT_IMAGE1D, CL_MEM_OBJECT_IMAGE2D,
                                                      CL_MEM_OBJECT_IMAGE3D};
    const auto& [width, height, depth] = image.extents.values;
    cl_image_desc form{};
    form.image_type = kinds.at(image.extents.rank - 1);
    form.image_width = width;
    form.image_height = height;
    form.image_depth = depth;

    // OpenCL has no three-channel format for these types, and promises only those of four.
    cl_image_format format{static_cast<cl_channel_order>(image.channels == 1 ? CL_R : CL_RG), type};
    const bool narrow = image.channels <= 2 && supports(context, form.image_type, format);
    image.stored_channels = narrow ? image.channels : 4;
    if (!narrow) format.image_channel_order = CL_RGBA;
    const std::uint64_t bytes = context.pool().checked_size(
        width * height * depth, image.stored_channels * DType(image.dtype.scalar()).size());
    image.memory = context.pool().create("create an image of", bytes, [&](cl_int& status) {
        return clCreateImage(context.handle(), CL_MEM_READ_WRITE, &format, &form, nullptr, &status);
    });
}

std::uint64_t pixel_count(const ImageData& image) {
    return image.extents.values[0] * image.extents.values[1] * image.extents.values[2];
}

/// A contiguous array of the image's type and shape, as a row of channels a pixel.
AnyView channels_of(const ImageData& image, const AnyView& pixels) {
    const DType lane = image.dtype.scalar();
    const std::uint64_t count = pixel_count(image);
    return pixels.reshape({count, pixels.size() / count}).as(lane).slice(0, image.channels, 1, Axis{1});
}

/// The image's own form of its pixels: a row of stored channels each.
AnyArray stored_form(const ImageData& image) {
    return AnyArray::uninitialized(image.device, image.dtype.scalar(),
                                   {pixel_count(image), image.stored_channels});
}

bool is_stored_as_given(const ImageData& image) { return image.channels == image.stored_channels; }

/// What a kernel reads as an alpha of 1.
Number opaque(const ImageData& image) {
    const DType lane = image.dtype.scalar();
    if (lane.is_float() || image.seen_as != ScalarType::float32) return 1;
    return (1 << (8 * lane.size() - (lane.is_signed() ? 1 : 0))) - 1;
}

const ImageData& image_of(const Image& image) {
    if (!image) fail("the Image is default-constructed or moved from");
    return *Access::image(image);
}

}  // namespace
}  // namespace detail

using namespace detail;

Image::Image(int dimensions, const AnyExpr& pixels, Pixels meaning) {
    Context& context = context_of(pixels.device(), "Image");
    require_driver();
    auto image = std::make_shared<ImageData>();
    image->device = pixels.device();
    image->dtype = pixels.dtype();
    image->shape = pixels.shape();
    const DType lane = image->dtype.scalar();
    const cl_channel_type type = channel_type(lane, meaning);
    if (lane.is_integer() && meaning == Pixels::exact) {
        image->seen_as = lane.is_signed() ? ScalarType::int32 : ScalarType::uint32;
    }
    read_geometry(*image, dimensions);
    require_within_limits(context, *image);
    create(context, *image, type);
    image_ = std::move(image);
    assign(pixels);
}

int Image::dimensions() const { return image_of(*this).extents.rank; }

DType Image::dtype() const { return image_of(*this).dtype; }

const Shape& Image::shape() const { return image_of(*this).shape; }

void Image::assign(const AnyExpr& pixels) const {
    const ImageData& image = image_of(*this);
    AnyView source = AnyArray::uninitialized(image.device, image.dtype, image.shape);
    source.assign(pixels);
    if (!is_stored_as_given(image)) {
        // The channels that are added read as a narrower format's would: 0, and an alpha of 1.
        const AnyView padded = stored_form(image);
        padded.assign(0);
        padded.slice(3, 4, 1, Axis{1}).assign(opaque(image));
        padded.slice(0, image.channels, 1, Axis{1}).assign(channels_of(image, source));
        source = padded;
    }
    Storage& storage = storage_of(source, "Image");
    storage.context().queue().copy_to_image(storage.buffer("Image", Use::read), image.memory.get(),
                                            image.extents, byte_range(source).size());
}

AnyArray Image::to_array() const {
    const ImageData& image = image_of(*this);
    AnyArray pixels = AnyArray::uninitialized(image.device, image.dtype, image.shape);
    const AnyView stored = is_stored_as_given(image) ? pixels.view() : stored_form(image).view();
    Storage& storage = storage_of(stored, "Image");
    storage.context().queue().copy_from_image(image.memory.get(), image.extents,
                                              storage.buffer("Image", Use::write), byte_range(stored).size());
    if (!is_stored_as_given(image))
        channels_of(image, pixels).assign(stored.slice(0, image.channels, 1, Axis{1}));
    return pixels;
}

}  // namespace clave
