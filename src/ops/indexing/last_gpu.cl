// A scatter in which the last index for a row wins, over the `size` positions from `base`. A position's rank is
// its place among them, from 1. CLEAR empties a table, CHECK leaves each row's highest rank in it, and MOVE
// copies the rows of those ranks, unless an index was bad. With a slot for each row the table is direct, and otherwise it is a hash table
// that is at most half full.

// Seeded, so that no set of rows collides at every call. The result does not depend on the slots taken.
ALWAYS_INLINE uint clave_first_slot(const ulong row, const ulong seed, const uint slots) {
    const ulong mixed = (row + seed) * 0x9E3779B97F4A7C15UL;
    return mul_hi((uint)((mixed ^ mixed >> 32) * 0x9E3779B97F4A7C15UL >> 32), slots);
}

// A rank that the slot has reached. Where a plain load gives it, that spares a hot slot its atomics.
#define AT_LEAST(slot) (HAS_PTX ? peek_status(slot) : 0)

KERNEL(GROUP) clave_move(MOVE_PARAMETERS, const ulong base, const ulong size, global uint* const ranks,
                         const uint slots) {
    const bool is_direct = slots == length;
    FOR_EACH(slot, phases & CLEAR ? slots : 0) ranks[slot] = 0;

    // From the last position to the first, so that most claims find that they have lost already.
    bool bad = false;
    ulong held = length;
    FOR_TILES(first, phases & CHECK ? size : 0) {
        ulong rows[IN_FLIGHT];
        FOR_SLOTS(k) rows[k] = ROW_AT(base + size - 1 - min(first + k * GROUP, size - 1));
        FOR_SLOTS(k) {
            const ulong row = rows[k];
            bad |= row >= length;
            if (first + k * GROUP >= size || row >= length || row == held) continue;
            held = row;
            const uint rank = size - (first + k * GROUP);
            uint slot = is_direct ? (uint)row : clave_first_slot(row, ticket, slots);
            uint seen = AT_LEAST(ranks + slot);
            while (!is_direct) {
                if (seen == 0) seen = atomic_cmpxchg(ranks + slot, 0, rank);
                if (seen == 0) seen = rank;
                if (seen == rank || ROW_AT(base + seen - 1) == row) break;
                slot = slot + 1 == slots ? 0 : slot + 1;
                seen = AT_LEAST(ranks + slot);
            }
            if (seen < rank) atomic_max(ranks + slot, rank);
        }
    }
    if (bad) flags[BAD] = ticket;

    const ulong total = (ulong)slots * WORDS;
    FOR_TILES(first, phases & MOVE && flags[BAD] != ticket ? total : 0) {
        ulong rows[IN_FLIGHT];
        ulong columns[IN_FLIGHT];
        uint winners[IN_FLIGHT];
        clave_entry entries[IN_FLIGHT];
        FOR_SLOTS(k) {
            const ulong word = min(first + k * GROUP, total - 1);
            rows[k] = word / WORDS;
            columns[k] = word - rows[k] * WORDS;
            winners[k] = ranks[rows[k]];
        }
        FOR_SLOTS(k) {
            const ulong position = base + max(winners[k], 1u) - 1;
            if (!is_direct) rows[k] = ROW_AT(position);
            entries[k] = LOOK_UP(position * WORDS + columns[k]);
        }
        FOR_SLOTS(k) {
            if (first + k * GROUP < total && winners[k] != 0)
                buffer[PLACE(rows[k], columns[k], entries[k])] = entries[k].value;
        }
    }
}
