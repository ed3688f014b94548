// The records of an ASCII PLY file. Each is one line, which may hold more numbers than the header declares,
// as MeshLab's do.

#include "core/fail.hpp"
#include "core/message.hpp"
#include "core/text.hpp"
#include "mesh/ply.hpp"
#include "mesh/rounding.hpp"
#include "mesh/text_editor.hpp"

#include <algorithm>

namespace clave::detail {
namespace {

class TextReader {
public:
    TextReader(TextEditor& editor, std::size_t header_size)
        : editor_(editor), rest_(editor.text().substr(header_size)) {}

    void read_element(const PlyPlan& plan) {
        for (std::uint64_t i = 0; i < plan.element.count; ++i) {
            if (!read_line()) {
                fail<FileError>("{}: the file is truncated: it ends after {} of the {} '{}' in its header",
                                editor_.place_of(rest_), i, plan.element.count, plan.element.name);
            }
            find_properties(plan.element);
            transform_triples(plan);
            if (plan.corners) reverse_face(plan);
            if (plan.strips) reverse_strips(plan);
            editor_.end_record();
        }
    }

    /// Reads on, changing nothing, to find whether the types that this element declares can hold its points.
    bool types_keep_shape(const PlyPlan& plan, const MeshTransform& transform) {
        const auto& axes = plan.triples[0].properties;
        const auto type = [&](std::size_t axis) { return plan.element.properties[axes[axis]].type; };
        const std::array types{type(0), type(1), type(2)};
        if (std::count(types.begin(), types.end(), ScalarType::float32) == 0) return true;
        std::uint64_t left = plan.element.count;
        if (!RoundingCheck::needs_every_point(transform))
            left = std::min<std::uint64_t>(left, RoundingCheck::sample);
        RoundingCheck rounding(transform, left);
        VertexBatch batch;
        do {
            batch.before.clear();
            for (; left > 0 && batch.size() < VertexBatch::full && read_line(); --left) {
                find_properties(plan.element);
                for (const std::size_t axis : axes) batch.before.push_back(coordinate(plan, axis).value);
            }
            transform.transform_points(batch);
            rounding.add(batch, 0, batch.size(), types);
        } while (batch.size() == VertexBatch::full);
        return rounding.keeps_shape();
    }

    void skip_element(const PlyPlan& plan) {
        std::uint64_t left = plan.element.count;
        while (left > 0 && read_line()) --left;
    }

    void require_end() {
        if (!read_line()) return;
        fail<FileError>("{}: the file has more rows than its header declares", editor_.place_of(words_[0]));
    }

private:
    /// The words of one property, without a list's length.
    struct Extent {
        std::size_t first;
        std::size_t length;
    };

    bool read_line() {
        words_.clear();
        while (words_.empty() && !rest_.empty()) {
            std::string_view line = take_line(rest_);
            while (!line.empty() && is_padding(line.substr(line.size() - 1))) line.remove_suffix(1);
            append_words(line, words_);
            if (!words_.empty() && (words_[0] == "comment" || words_[0].starts_with('#'))) words_.clear();
        }
        return !words_.empty();
    }

    double take_number(const PlyElement& element, const PlyProperty& property) {
        if (values_.size() == words_.size()) {
            fail<FileError>("{}: {}this '{}' has {} numbers, and ends before its '{}' does",
                            editor_.place_of(words_[0]), rest_.empty() ? "the file is truncated: " : "",
                            element.name, words_.size(), property.name);
        }
        const std::string_view word = words_[values_.size()];
        const std::optional<double> value = parse_number(word);
        if (!value) {
            fail<FileError>("{}: '{}' of '{}' is '{}', not a number{}", editor_.place_of(word), property.name,
                            element.name, excerpt(word),
                            word.find(',') != std::string_view::npos
                                ? "; PLY takes decimal points, and spaces between numbers"
                                : "");
        }
        return values_.emplace_back(*value);
    }

    void find_properties(const PlyElement& element) {
        values_.clear();
        extents_.clear();
        for (const PlyProperty& property : element.properties) {
            const double length = property.length_type ? take_number(element, property) : 1;
            if (length < 0 || length != std::floor(length)) {
                fail<FileError>("{}: the list '{}' of '{}' has a length of {}", editor_.place_of(words_[0]),
                                property.name, element.name, Number(length));
            }
            Extent& extent = extents_.emplace_back(Extent{values_.size(), 0});
            for (; static_cast<double>(extent.length) < length; ++extent.length)
                take_number(element, property);
        }
    }

    TextNumber coordinate(const PlyPlan& plan, std::size_t property, std::size_t item = 0) const {
        const std::size_t at = extents_[property].first + item;
        return {words_[at], values_[at], plan.element.properties[property].type};
    }

    std::size_t items_per_corner(const PlyPlan& plan, std::size_t property) const {
        if (!plan.corners || !plan.element.properties[property].length_type) return 0;
        return plan.items_per_corner(property, extents_[property].length, extents_[*plan.corners].length);
    }

    void transform_triples(const PlyPlan& plan) {
        for (const auto& [attribute, axes] : plan.triples) {
            editor_.transform_vector(
                attribute, {coordinate(plan, axes[0]), coordinate(plan, axes[1]), coordinate(plan, axes[2])});
        }
        for (const std::size_t list : plan.normal_lists) {
            const std::size_t count = plan.normal_count(list, extents_[list].length);
            const bool follows_corners = items_per_corner(plan, list) == 3;
            for (std::size_t i = 0; i < count; ++i) {
                const std::size_t from = follows_corners ? mirrored_corner(i, count) : i;
                TextVector normal;
                for (std::size_t axis = 0; axis < 3; ++axis) {
                    normal[axis] = coordinate(plan, list, 3 * from + axis);
                    normal[axis].place = coordinate(plan, list, 3 * i + axis).word;
                }
                editor_.transform_vector(Attribute::normal, normal);
            }
        }
    }

    void reverse_face(const PlyPlan& plan) {
        for (std::size_t i = 0; i < extents_.size(); ++i) {
            const std::size_t each = items_per_corner(plan, i);
            if (each == 0 || std::count(plan.normal_lists.begin(), plan.normal_lists.end(), i) != 0) continue;
            editor_.reverse_corners(std::span(words_).subspan(extents_[i].first, extents_[i].length), each);
        }
    }

    void reverse_strips(const PlyPlan& plan) {
        const auto [first, length] = extents_[*plan.strips];
        const std::vector<std::size_t> order = reversed_strips(std::span(values_).subspan(first, length));
        plan.require_strips_fit(order.size());
        std::string list = std::to_string(order.size());
        for (const std::size_t i : order) list.append(" ").append(words_[first + i]);
        editor_.replace_with_new({words_[first - 1].begin(), words_[first + length - 1].end()}, list);
    }

    TextEditor& editor_;
    std::string_view rest_;
    Words words_;
    std::vector<double> values_;
    std::vector<Extent> extents_;
};

void declare_doubles(TextEditor& editor, const PlyPlan& plan) {
    for (const std::size_t axis : plan.triples[0].properties) {
        const PlyProperty& property = plan.element.properties[axis];
        if (property.type != ScalarType::float32) continue;
        std::string_view rest = editor.text();
        for (std::size_t line = 1; line < property.line; ++line) take_line(rest);
        Words words;
        append_words(trim(take_line(rest)), words);
        editor.replace(words.at(1), words[1].ends_with("32") ? "float64" : "double");
    }
}

/// Text keeps every digit, but a reader that obeys the header rounds to the declared type.
void widen_declarations(TextEditor& editor, const MeshTransform& transform, std::size_t header_size,
                        std::span<const PlyPlan> plans) {
    TextReader reader(editor, header_size);
    std::size_t next = 0;
    for (std::size_t i = 0; i < plans.size(); ++i) {
        if (!plans[i].has_points()) continue;
        for (; next < i; ++next) reader.skip_element(plans[next]);
        if (!TextReader(reader).types_keep_shape(plans[i], transform)) declare_doubles(editor, plans[i]);
    }
}

}  // namespace

void transform_ply_text(const MeshTransform& transform, InputFile& input, const PlyHeader& header,
                        std::span<const PlyPlan> plans, const std::string& output) {
    TextEditor editor(transform, input, output);
    widen_declarations(editor, transform, header.size, plans);
    TextReader reader(editor, header.size);
    for (const PlyPlan& plan : plans) reader.read_element(plan);
    reader.require_end();
    editor.commit();
}

}  // namespace clave::detail
