// The fields of structs: keeping, listing and comparing them.

#include "core/structs.hpp"

#include "core/access.hpp"
#include "core/fail.hpp"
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

/// Each distinct description is kept once and for good, so that a `DType` stays a small value.
struct Descriptions {
    std::mutex mutex;
    std::deque<Description> list{Description()};
    std::map<std::string, std::uint16_t> ids;
};

Descriptions& descriptions() {
    static Descriptions* const all = std::make_unique<Descriptions>().release();
    return *all;
}

const Description& description(std::uint16_t id) {
    const std::scoped_lock lock(descriptions().mutex);
    return descriptions().list[id];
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

}  // namespace

std::string_view struct_name(DType dtype) { return description(Access::fields_id(dtype)).name; }

std::string layout_difference(DType given, DType wanted, std::string_view owner) {
    if (!given.has_fields() || !wanted.has_fields() || Access::fields_id(given) == Access::fields_id(wanted))
        return {};
    if (std::string moved = moved_field(given, wanted, owner); !moved.empty()) return moved;
    const std::vector<Field> own = flat_fields(given);
    auto met = own.begin();
    for (const Field& field : flat_fields(wanted)) {
        while (met != own.end() && met->offset + met->dtype.size() <= field.offset) ++met;
        const bool covered = met != own.end() && met->offset <= field.offset;
        if (!field.dtype.is_number() || (covered && !met->dtype.is_number())) continue;
        // An enum's sign differs between compilers, so integers need only agree in size.
        if (covered && met->offset == field.offset && met->dtype.size() == field.dtype.size() &&
            met->dtype.is_float() == field.dtype.is_float()) {
            continue;
        }
        return fmt::format("at byte {} it has {}, and {} has the {} '{}'", field.offset,
                           covered ? fmt::format("the {} '{}'", met->dtype, excerpt(met->name)) : "no field",
                           owner, field.dtype, excerpt(field.name));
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
    DType type = structure(bytes);
    if (fields.empty()) return type;
    detail::Description given{std::string(detail::trim(name.substr(name.rfind(':') + 1))),
                              {fields.begin(), fields.end()}};
    std::stable_sort(given.fields.begin(), given.fields.end(),
                     [](const Field& a, const Field& b) { return a.offset < b.offset; });
    detail::check_fields(bytes, given.fields);
    std::string key = fmt::format("{}:{}", given.name.size(), given.name);
    for (const auto& [field, dtype, offset, shape] : given.fields) {
        key += fmt::format("{}:{}{},{},{}{}", field.size(), field, dtype, dtype.fields_id_, offset, shape);
    }

    detail::Descriptions& all = detail::descriptions();
    const std::scoped_lock lock(all.mutex);
    if (!all.ids.contains(key)) {
        if (all.list.size() > UINT16_MAX)
            detail::fail("a program can describe at most {} different structs", UINT16_MAX);
        all.list.push_back(std::move(given));
        all.ids[key] = static_cast<std::uint16_t>(all.list.size() - 1);
    }
    type.fields_id_ = all.ids[key];
    return type;
}

std::span<const Field> DType::fields() const { return detail::description(fields_id_).fields; }

std::vector<Field> flat_fields(DType dtype) {
    std::vector<Field> flat;
    detail::flatten(dtype, "", 0, flat);
    return flat;
}

}  // namespace clave
