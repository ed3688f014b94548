// What both shapes of `top_k` share. Each row of `length` keys is cut in `chunks` that differ by at most one key, and
// a group writes the first `wanted` of its chunk's sorted order, with their positions. They need not be sorted, but
// equal keys stay in order. Without `has_positions`, a key's position is its place in the row.

#define CHOICE_PARAMETERS                                                                         \
    PASS_PARAMETERS, const ulong length, const ulong flip, const ulong chunks, const uint wanted, \
        const uint has_positions

// Declares where the group's chunk starts in its row and its size, and moves the arrays there.
#define LOCATE_CHUNK                                                                        \
    LOCATE_PASS                                                                             \
    const ulong row = get_group_id(0) / chunks, chunk = get_group_id(0) % chunks;           \
    const ulong begin = chunk * (length / chunks) + min(chunk, length % chunks);            \
    const uint size = length / chunks + (chunk < length % chunks);                          \
    keys += row * length + begin;                                                           \
    if (has_positions) values += row * length + begin;                                      \
    sorted_keys += get_group_id(0) * wanted;                                                \
    sorted_values += get_group_id(0) * wanted;

#define WRITE_CHOSEN(i, place) \
    (sorted_keys[i] = keys[place], sorted_values[i] = has_positions ? values[place] : begin + (place))
