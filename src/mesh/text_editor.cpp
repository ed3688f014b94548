#include "mesh/text_editor.hpp"

#include "core/fail.hpp"
#include "core/text.hpp"
#include "types/types.hpp"

#include <algorithm>

#include <utility>

namespace clave::detail {

TextEditor::TextEditor(const MeshTransform& transform, InputFile& input, const std::string& output)
    : transform_(transform), path_(input.path()), text_(input.read(input.remaining())), file_(output) {}

std::string TextEditor::place_of(std::string_view word) const {
    std::size_t line = 0;
    std::string_view rest = text_;
    for (; !rest.empty() && rest.data() <= word.data(); ++line) take_line(rest);
    return fmt::format("{}:{}", path_, line);
}

void TextEditor::transform_vector(Attribute attribute, const TextVector& coordinates) {
    if (attribute == Attribute::normal && !transform_.changes_normals()) return;
    VertexBatch& batch = attribute == Attribute::point ? points_ : normals_;
    for (const TextNumber& each : coordinates) {
        edits_.push_back(
            {each.place, each.word, &batch, static_cast<std::uint32_t>(batch.before.size()), each.type});
        batch.before.push_back(each.value);
    }
}

void TextEditor::replace(std::string_view word, std::string_view with) { edits_.push_back({word, with}); }

void TextEditor::replace_with_new(std::string_view word, std::string with) {
    replace(word, new_words_.emplace_back(std::move(with)));
}

void TextEditor::reverse_corners(std::span<const std::string_view> words, std::size_t per_corner) {
    const std::size_t corners = words.size() / per_corner;
    for (std::size_t i = per_corner; i < words.size(); ++i) {
        replace(words[i], words[mirrored_corner(i / per_corner, corners) * per_corner + i % per_corner]);
    }
}

void TextEditor::end_record() {
    if (edits_.size() >= VertexBatch::full) flush();
}

void TextEditor::commit() {
    flush();
    file_.write(text().substr(copied_));
    file_.commit();
}

void TextEditor::append_result(const Edit& edit) {
    const double before = edit.batch->before[edit.index];
    const double after = edit.batch->after[edit.index + edit.index / 3];
    if (after == before || (std::isnan(after) && std::isnan(before))) {
        pending_ += edit.with;
        return;
    }
    visit_type(edit.type, [&]<class T>(T) {
        const auto stored =
            stored_as<T>(after, edit.batch == &points_ ? Attribute::point : Attribute::normal);
        if (!stored) refuse_to_store(place_of(edit.with), after, edit.type);
        // Text that is declared float often has more digits than a float, as survey coordinates do.
        pending_ += Number(std::is_integral_v<T> ? static_cast<double>(*stored) : after + 0.0).to_string();
    });
}

void TextEditor::flush() {
    transform_.transform_points(points_);
    check_finite(points_, 0, points_.size(), [&](std::size_t point) {
        const auto edit = std::find_if(edits_.begin(), edits_.end(), [&](const Edit& each) {
            return each.batch == &points_ && each.index == 3 * point;
        });
        return "the vertex at " + place_of(edit->with);
    });
    transform_.transform_normals(normals_);

    const auto comes_first = [](const Edit& a, const Edit& b) { return a.word.data() < b.word.data(); };
    if (!std::is_sorted(edits_.begin(), edits_.end(), comes_first)) {
        std::sort(edits_.begin(), edits_.end(), comes_first);
    }
    for (const Edit& edit : edits_) {
        const auto begin = static_cast<std::size_t>(edit.word.data() - text_.data());
        pending_ += text().substr(copied_, begin - copied_);
        copied_ = begin + edit.word.size();
        if (edit.batch != nullptr) {
            append_result(edit);
        } else {
            pending_ += edit.with;
        }
    }
    file_.write(pending_);
    transform_.meter().report(copied_);
    pending_.clear();
    edits_.clear();
    new_words_.clear();
    points_.before.clear();
    normals_.before.clear();
}

}  // namespace clave::detail
