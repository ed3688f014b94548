// Every reduction makes one tree: neighbours are combined in pairs, then neighbouring pairs, and so on, and a
// value without a partner moves up as it is. The result then depends on nothing but the items and their order.

// Leaves the root over `count` leaves in the first. `nothing` is the identity.
#define CLIMB(join, nothing, leaves, count)                                                               \
    _Pragma("unroll") for (int reach = 1; reach < (count); reach *= 2) {                                  \
        _Pragma("unroll") for (int left = 0; left < (count); left += 2 * reach) {                         \
            leaves[left] = join(leaves[left], left + reach < (count) ? leaves[left + reach] : (nothing)); \
        }                                                                                                 \
    }

#define BEGIN_TURNS(blocks, turns)                                          \
    _Pragma("unroll 1") for (uint block = 0; block < (blocks); ++block) { \
        _Pragma("unroll") for (int turn = 0; turn < (turns); ++turn) {
#define END_TURNS }}

// The same loops, whose statements set `leaves[turn]`. The tree over the blocks grows as a binary counter counts:
// `pending[level]` waits for its partner while that bit of the count is set. There is one level if there is one
// block, and none if the order does not matter.
#define BEGIN_TREE(cell, nothing, total, blocks, turns, levels) \
    cell total = nothing;                                       \
    {                                                           \
        cell pending[(levels) > 1 ? (levels) : 1], leaves[turns]; \
        BEGIN_TURNS(blocks, turns)
#define END_TREE(join, nothing, total, blocks, turns, levels)                                            \
            }                                                                                            \
            CLIMB(join, nothing, leaves, turns)                                                          \
            if ((levels) > 1) {                                                                          \
                int level = 0;                                                                           \
                for (; block >> level & 1; ++level) leaves[0] = join(pending[level], leaves[0]);         \
                pending[level] = leaves[0];                                                              \
            } else {                                                                                     \
                total = (levels) == 1 ? leaves[0] : join(total, leaves[0]);                              \
            }                                                                                            \
        }                                                                                                \
        _Pragma("unroll 1") for (int level = 0; (levels) > 1 && (blocks) >> level != 0; ++level) {       \
            total = (blocks) >> level & 1 ? join(pending[level], total) : join(total, nothing);          \
        }                                                                                                \
    }
