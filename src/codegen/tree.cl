// Every reduction makes one tree: neighbours are combined in pairs, then neighbouring pairs, and so on, and a
// value without a partner moves up as it is. The result then depends on nothing but the items and their order.

// Leaves the root over `count` leaves in the first. `nothing` is the identity.
#define CLIMB(join, nothing, leaves, count)                                                               \
    _Pragma("unroll") for (int reach = 1; reach < (count); reach *= 2) {                                  \
        _Pragma("unroll") for (int left = 0; left < (count); left += 2 * reach) {                         \
            leaves[left] = join(leaves[left], left + reach < (count) ? leaves[left + reach] : (nothing)); \
        }                                                                                                 \
    }

#define FOR_BLOCKS(blocks) _Pragma("unroll 1") for (uint block = 0; block < (blocks); ++block)
#define FOR_TURNS(turns) _Pragma("unroll") for (int turn = 0; turn < (turns); ++turn)

// A loop over blocks, whose statements set `leaves`. The tree over the blocks grows as a binary counter counts:
// `pending[level]` waits for its partner while that bit of the count is set. The two lowest levels are the busiest, and
// stay in registers. There is one level if there is one block, and none if the order does not matter.
#define BEGIN_TREE(cell, nothing, total, blocks, turns, levels)                            \
    cell total = nothing;                                                                  \
    {                                                                                      \
        cell pending[(levels) > 1 ? (levels) : 2], leaves[turns], low = total, high = total; \
        FOR_BLOCKS(blocks) {
#define END_TREE(join, nothing, total, blocks, turns, levels)                                      \
            CLIMB(join, nothing, leaves, turns)                                                    \
            if ((levels) <= 1) {                                                                   \
                total = (levels) == 1 ? leaves[0] : join(total, leaves[0]);                        \
            } else if (!(block & 1)) {                                                             \
                low = leaves[0];                                                                   \
            } else if (!(block & 2)) {                                                             \
                high = join(low, leaves[0]);                                                       \
            } else {                                                                               \
                int level = 2;                                                                     \
                leaves[0] = join(high, join(low, leaves[0]));                                      \
                for (; block >> level & 1; ++level) leaves[0] = join(pending[level], leaves[0]);   \
                pending[level] = leaves[0];                                                        \
            }                                                                                      \
        }                                                                                          \
        if ((levels) > 1) pending[0] = low, pending[1] = high;                                     \
        _Pragma("unroll 1") for (int level = 0; (levels) > 1 && (blocks) >> level != 0; ++level) { \
            total = (blocks) >> level & 1 ? join(pending[level], total) : join(total, nothing);    \
        }                                                                                          \
    }
