#include "io/table/remarks.hpp"

#include "core/text.hpp"

namespace clave::detail {

void Remarks::warn(Place place, std::string_view message) {
    for (Warning& warning : warnings_) {
        if (warning.message.data() != message.data()) continue;
        ++warning.count;
        return;
    }
    warnings_.push_back({message, place});
}

void Remarks::send(Observer* observer) const {
    if (observer == nullptr) return;
    for (const auto& [message, first, count] : warnings_) {
        observer->warn(fmt::format("{}: {}{}", where(first), message,
                                   count == 1 ? "" : fmt::format(" ({} in all)", count)));
    }
}

std::string Remarks::where(Place place) const {
    std::string text = fmt::format("{}, line {}", file_, place.line);
    if (place.column == 0) return text;
    text += fmt::format(", column {}", place.column);
    const bool named = place.column <= names.size() && !names[place.column - 1].empty();
    return named ? fmt::format("{} ({})", text, excerpt(names[place.column - 1])) : text;
}

}  // namespace clave::detail
