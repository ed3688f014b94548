#include <clave/structs.hpp>

#include "core/fail.hpp"
#include "core/message.hpp"
#include "core/text.hpp"
#include "formats/arrays.hpp"
#include "formats/item_text.hpp"
#include "formats/stream/gzip.hpp"
#include "formats/table/spelling.hpp"

#include <algorithm>

namespace clave::detail {
namespace {

/// Names go unquoted, so each must be one that no program takes for a formula, a number or two cells.
std::string header_of(const std::vector<Field>& fields, char separator) {
    std::string header;
    for (const Field& field : fields) {
        const auto is_plain = [](char c) { return is_name_char(c) || c == '.' || c == '[' || c == ']'; };
        if (!field.dtype.is_number())
            fail("save: a table holds numbers, and not {}; use a .npy file", field.dtype);
        if (!is_identifier(field.name.substr(0, 1)) ||
            !std::all_of(field.name.begin(), field.name.end(), is_plain) ||
            read_spelling(field.name, {separator}).kind != Spelling::Kind::text) {
            fail("save: the field '{}' cannot name a table's column; use a .npy file", excerpt(field.name));
        }
        header += field.name + separator;
    }
    header.back() = '\n';
    return header;
}

}  // namespace

void save_table(const std::string& path, const AnyView& items, char separator) {
    const Shape& shape = items.shape();
    const bool has_fields = !items.dtype().is_number();
    if (shape.rank() > (has_fields ? 1 : 2))
        fail("save: a table cannot hold {} of shape {}; reshape it, or use a .npy file", items.dtype(),
             shape);
    const std::vector<Field> fields = flat_fields(items.dtype());
    for (const Field& field : fields) {
        if (field.dtype.is_complex())
            fail("save: a table holds real numbers, and not {}; use a .npy or .mtx file", field.dtype);
    }
    const std::uint64_t width = shape.rank() == 2 ? shape[1] : fields.size();
    FileSink file(path);
    if (has_fields) file.write(header_of(fields, separator));

    std::uint64_t column = 0;
    // Rows such as 1,234 could each be one number. A space after the first comma shows that they are not.
    bool is_first_doubtful = separator == ',' && width == 2 && !has_fields;
    in_host_chunks(
        items,
        [&](std::span<const std::byte> bytes) {
            std::string text;
            for (std::size_t item = 0; item < bytes.size(); item += items.dtype().size()) {
                for (const Field& field : fields) {
                    append_number(text, Number(field.dtype, &bytes[item + field.offset]));
                    column = (column + 1) % width;
                    text += column == 0 ? '\n' : separator;
                    if (column != 0 || !std::exchange(is_first_doubtful, false)) continue;
                    const Spelling row = read_spelling(trim(text), {','});
                    if (row.doubtful || row.grouped) text.insert(text.find(',') + 1, 1, ' ');
                }
            }
            file.write(text);
        },
        1 + numbers_per_write / fields.size());
    file.commit();
}

}  // namespace clave::detail
