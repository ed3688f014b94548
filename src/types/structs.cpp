// The fields of structs: keeping, listing and comparing them.

#include "types/structs.hpp"

#include "core/access.hpp"
#include "core/fail.hpp"
#include "core/message.hpp"
#include "core/text.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <set>

namespace clave {
namespace detail {
namespace {

struct Description {
    std::string name;
    std::vector<Field> fields;
};

constexpr std::uint16_t first_unnamed_id = Access::first_unnamed_id<DType>;

/// Each distinct description is kept once and for good, so that a `DType` stays a small value.
struct Descriptions {
    std::mutex mutex;
    std::deque<Description> named{Description()};
    std::deque<Description> unnamed;
    std::map<std::string, std::uint16_t> ids;
};

Descriptions& descriptions() {
    static Descriptions* const all = std::make_unique<Descriptions>().release();
    return *all;
}

const Description& description(std::uint16_t id) {
    Descriptions& all = descriptions();
    const std::scoped_lock lock(all.mutex);
    return id < first_unnamed_id ? all.named[id] : all.unnamed[id - first_unnamed_id];
}

DType with_description(std::size_t bytes, Description given, bool is_named) {
    DType type = DType::structure(bytes);
    if (given.fields.empty()) return type;
    std::string key = fmt::format("{} {}:{}", is_named, given.name.size(), given.name);
    for (const auto& [field, dtype, offset, shape] : given.fields) {
        key += fmt::format("{}:{}{},{},{}{}", field.size(), field, dtype, Access::fields_id(dtype), offset,
                           shape);
    }

    Descriptions& all = descriptions();
    const std::scoped_lock lock(all.mutex);
    if (!all.ids.contains(key)) {
        std::deque<Description>& list = is_named ? all.named : all.unnamed;
        const std::size_t id = (is_named ? 0 : first_unnamed_id) + list.size();
        if (id == (is_named ? first_unnamed_id : UINT16_MAX + 1))
            fail("a program has room for {} different {} structs", list.size() - (is_named ? 1 : 0),
                 is_named ? "named" : "plain");
        list.push_back(std::move(given));
        all.ids[key] = static_cast<std::uint16_t>(id);
    }
    Access::set_fields_id(type, all.ids[key]);
    return type;
}

int depth_of(DType dtype) {
    int depth = 0;
    for (const Field& field : dtype.fields()) depth = std::max(depth, 1 + depth_of(field.dtype));
    return depth;
}

void check_fields(std::size_t bytes, const std::vector<Field>& fields) {
    if (bytes > largest_described_struct) {
        fail("a struct with named fields has at most {}, not {}", size_text(largest_described_struct),
             size_text(bytes));
    }
    std::set<std::string_view> names;
    std::size_t end = 0;
    for (const Field& field : fields) {
        const std::string name = excerpt(field.name);
        if (name.empty() || !names.insert(field.name).second)
            fail("a struct's field '{}' needs a name of its own", name);
        if (field.offset < end) fail("a struct's field '{}' overlaps the one before it", name);
        if (field.shape.size() == 0) fail("a struct's field '{}' is empty", name);
        if (field.offset > bytes || field.shape.size() > (bytes - field.offset) / field.dtype.size()) {
            fail("the field '{}' at byte {} does not lie within a struct of {} bytes", name, field.offset,
                 bytes);
        }
        if (depth_of(field.dtype) >= deepest_struct) fail("structs nest at most {} deep", deepest_struct);
        end = field.offset + field.shape.size() * field.dtype.size();
    }
}

std::string subscripts(const Shape& shape, std::uint64_t position) {
    std::string text;
    for (int axis = shape.rank() - 1; axis >= 0; --axis) {
        text.insert(0, fmt::format("[{}]", position % shape[axis]));
        position /= shape[axis];
    }
    return text;
}

void flatten(DType dtype, const std::string& path, std::size_t offset, std::vector<Field>& flat) {
    const std::string prefix = path.empty() ? path : path + '.';
    for (const Field& field : dtype.fields()) {
        for (std::uint64_t i = 0; i < field.shape.size(); ++i) {
            flatten(field.dtype, prefix + field.name + subscripts(field.shape, i),
                    offset + field.offset + i * field.dtype.size(), flat);
        }
    }
    if (dtype.has_fields()) return;
    if (dtype.lanes() == 1) return flat.push_back({path, dtype, offset});
    const DType lane = dtype.scalar();
    for (int i = 0; i < dtype.lanes(); ++i) {
        flat.push_back({prefix + (dtype.lanes() > 4 ? fmt::format("s{:x}", i) : std::string(1, "xyzw"[i])),
                        lane, offset + i * lane.size()});
    }
}

/// Two fields of one type may have changed places, which only their names show.
std::string moved_field(DType given, DType wanted, std::string_view owner) {
    std::map<std::string_view, const Field*> by_name;
    for (const Field& field : given.fields()) by_name[field.name] = &field;
    for (const Field& field : wanted.fields()) {
        const auto own = by_name.find(field.name);
        if (own == by_name.end()) continue;
        if (own->second->offset != field.offset) {
            return fmt::format("its field '{}' is at byte {}, and {} at byte {}", excerpt(field.name),
                               own->second->offset, owner, field.offset);
        }
        if (const std::string within = moved_field(own->second->dtype, field.dtype, owner); !within.empty()) {
            return fmt::format("in '{}', {}", excerpt(field.name), within);
        }
    }
    return {};
}

/// As `flat_fields`, and also the numbers of plain structs, each under the name of its struct.
std::vector<Field> numbers_in(DType dtype) {
    std::vector<Field> numbers;
    for (const Field& field : flat_fields(dtype)) {
        // A device has a complex number as a vector, and a half as its bits.
        if (const DType part = part_type(field.dtype.scalar()); field.dtype.is_complex()) {
            numbers.push_back({field.name, part, field.offset});
            numbers.push_back({field.name, part, field.offset + part.size()});
        } else if (!has_layout(field.dtype)) {
            numbers.push_back(
                {field.name, field.dtype.is_half() ? ScalarType::uint16 : field.dtype, field.offset});
        }
        for (const Field& member : description(Access::fields_id(field.dtype)).fields)
            numbers.push_back({field.name, member.dtype, field.offset + member.offset});
    }
    return numbers;
}

std::string field_text(const Field& field) {
    return field.name.empty() ? fmt::format("a number of type {}", field.dtype)
                              : fmt::format("the {} '{}'", field.dtype, excerpt(field.name));
}

/// Structs that are shared with a device often fill their gaps by hand, each side in its own way.
bool is_named_as_padding(const Field& field) {
    const auto words = {"pad", "padding", "unused", "reserved", "dummy"};
    const std::string path = lower_case(field.name);
    for (std::string_view name : split(path, ".")) {
        name.remove_prefix(std::min(name.find_first_not_of('_'), name.size()));
        name = name.substr(0, name.find_last_not_of("_0123456789[]") + 1);
        if (std::find(words.begin(), words.end(), name) != words.end()) return true;
    }
    return false;
}

/// Whether a struct is one array of bytes, which may hold anything. A plain struct shows no arrays.
bool is_raw_bytes(DType dtype) {
    const std::vector<Field>& fields = description(Access::fields_id(dtype)).fields;
    if (dtype.has_fields() && (fields.size() != 1 || fields[0].shape.rank() == 0)) return false;
    return std::all_of(fields.begin(), fields.end(), [&](const Field& field) {
        return field.dtype.is_number() ? field.dtype.size() == 1 : !dtype.has_fields();
    });
}

}  // namespace

DType with_unnamed_fields(std::size_t bytes, std::vector<Field> fields) {
    return with_description(bytes, {{}, std::move(fields)}, false);
}

std::string_view struct_name(DType dtype) { return description(Access::fields_id(dtype)).name; }

std::string layout_difference(DType given, DType wanted, std::string_view owner) {
    if (!has_layout(given) || !has_layout(wanted) || Access::fields_id(given) == Access::fields_id(wanted))
        return {};
    if (is_raw_bytes(given) || is_raw_bytes(wanted)) return {};
    if (std::string moved = moved_field(given, wanted, owner); !moved.empty()) return moved;
    const std::vector<Field> own = numbers_in(given);
    auto met = own.begin();
    for (const Field& field : numbers_in(wanted)) {
        while (met != own.end() && met->offset + met->dtype.size() <= field.offset) ++met;
        const bool covered = met != own.end() && met->offset <= field.offset;
        if (!field.dtype.is_number() || (covered && !met->dtype.is_number())) continue;
        // An enum's sign differs between compilers, so integers need only agree in size.
        if (covered && met->offset == field.offset && met->dtype.size() == field.dtype.size() &&
            met->dtype.is_float() == field.dtype.is_float()) {
            continue;
        }
        // A plain struct cannot say which of its members are padding, so the other side is believed.
        if (!given.has_fields() && is_named_as_padding(field)) continue;
        if (!wanted.has_fields() && (!covered || is_named_as_padding(*met))) continue;
        return fmt::format("at byte {} it has {}, and {} has {}", field.offset,
                           covered ? field_text(*met) : "no field", owner, field_text(field));
    }
    return {};
}

void require_same_layout(std::string_view operation, DType given, DType wanted) {
    if (const std::string difference = layout_difference(given, wanted, "the target's");
        !difference.empty()) {
        fail("{}: {} is laid out unlike {}: {}", operation, given, wanted, difference);
    }
}

}  // namespace detail

DType DType::structure(std::size_t bytes, std::string_view name, std::span<const Field> fields) {
    const DType bare = structure(bytes);
    if (fields.empty()) return bare;
    detail::Description given{std::string(detail::trim(name.substr(name.rfind(':') + 1))),
                              {fields.begin(), fields.end()}};
    std::stable_sort(given.fields.begin(), given.fields.end(),
                     [](const Field& a, const Field& b) { return a.offset < b.offset; });
    detail::check_fields(bytes, given.fields);
    return detail::with_description(bytes, std::move(given), true);
}

std::span<const Field> DType::fields() const {
    return detail::description(has_fields() ? fields_id_ : 0).fields;
}

std::vector<Field> flat_fields(DType dtype) {
    std::vector<Field> flat;
    detail::flatten(dtype, "", 0, flat);
    return flat;
}

}  // namespace clave
