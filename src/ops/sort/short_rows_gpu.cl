// Sorts short rows in place, as many as fit a tile. A key stays in its work-item's registers, and only its place
// changes: runs merge in pairs, and a key's new place is its old one plus its rank in the other run, which it finds
// by bisection in local memory. The host defines GROUP and ITEMS.

#define TILE (GROUP * ITEMS)
#if PTX_LEVEL != 0
#define EACH_ITEM _Pragma("unroll") for (uint k = 0; k < ITEMS; ++k)
#else
#define EACH_ITEM for (uint k = 0; k < ITEMS; ++k)
#endif
#define SLOT (k * GROUP + (uint)get_local_id(0))

// Through local memory, so that neighbours write neighbouring items.
#define MOVE_TO_PLACES(items, staged, held)                           \
    barrier(CLK_LOCAL_MEM_FENCE);                                     \
    EACH_ITEM if (SLOT < used) staged[starts[k] + places[k]] = held;  \
    barrier(CLK_LOCAL_MEM_FENCE);                                     \
    EACH_ITEM if (SLOT < used) items[first + SLOT] = staged[SLOT];

KERNEL(GROUP)
sort_short_rows(PASS_PARAMETERS, const uint length, const ulong flip, const ulong rows) {
    local union {
        bits ranked[TILE];
        KEY keys[TILE];
        WITH_VALUES(VALUE values[TILE];)
    } room;
    LOCATE_PASS
    const ulong first = (ulong)get_group_id(0) * (TILE / length * length);
    const uint used = min((ulong)(TILE / length * length), rows * length - first);
    bits raw[ITEMS], held[ITEMS];
    uint starts[ITEMS], places[ITEMS];  // of its row in the tile, and its own in the row
    EACH_ITEM {
        raw[k] = SLOT < used ? keys[first + SLOT] : 0;
        held[k] = ordered(raw[k], flip);
        places[k] = SLOT % length;
        starts[k] = SLOT < used ? SLOT - places[k] : 0;
    }

    for (uint width = 1; width < length; width *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        EACH_ITEM if (SLOT < used) room.ranked[starts[k] + places[k]] = held[k];
        barrier(CLK_LOCAL_MEM_FENCE);
        // Keys of the earlier run win ties. So a key counts those up to `limits`, or none if there is no such limit.
        uint found[ITEMS], stops[ITEMS];
        bits limits[ITEMS];
        EACH_ITEM {
            const bool is_earlier = (places[k] & width) == 0;
            found[k] = starts[k] + ((places[k] & -width) ^ width);
            stops[k] = is_earlier && held[k] == 0 ? 0 : starts[k] + length;
            limits[k] = held[k] - is_earlier;
            places[k] = (places[k] & ~width) - found[k];
        }
#define BISECT(step) \
    EACH_ITEM if (found[k] + (step) <= stops[k] && room.ranked[found[k] + (step) - 1] <= limits[k]) found[k] += (step);
        for (uint step = width / 2; step != 0; step /= 2) {
            BISECT(step)
        }
        BISECT(1)
        EACH_ITEM places[k] += found[k];
    }

    MOVE_TO_PLACES(keys, room.keys, raw[k])
    WITH_VALUES(MOVE_TO_PLACES(values, room.values, values[first + SLOT]))
}
