// The GPU shape over rows. A row's items wait in its team's registers, or in local memory if they are too many.
// Whichever of the members and the teams lie closer in memory are neighbours in the group.

#define GROUP (TEAMS * MEMBERS * GANG)

// The word of the work-item whose number differs in the bit `distance`.
#if PTX_LEVEL != 0
#define EXCHANGE(word, distance) asm volatile("shfl.sync.bfly.b32 %0, %0, %1, 31, 0xffffffff;" : "+r"(word) : "r"(distance));
#else
#define EXCHANGE(word, distance)  \
    barrier(CLK_LOCAL_MEM_FENCE); \
    passed[id] = word;            \
    barrier(CLK_LOCAL_MEM_FENCE); \
    word = passed[id ^ (distance)];
#endif

// Gives each of `width` neighbours the root of their cells. Every `join` here is commutative.
#if GANG == 1
#define COMBINE_GANG(cell, join, value, width)
#else
#define COMBINE_GANG(cell, join, value, width)                                   \
    _Pragma("unroll") for (int distance = 1; distance < (width); distance *= 2) { \
        union {                                                                  \
            uint words[(sizeof(cell) + 3) / 4];                                  \
            cell all;                                                            \
        } other = {{0}};                                                         \
        other.all = value;                                                       \
        _Pragma("unroll") for (int k = 0; k < (sizeof(cell) + 3) / 4; ++k) {     \
            uint word = other.words[k];                                          \
            EXCHANGE(word, distance)                                             \
            other.words[k] = word;                                               \
        }                                                                        \
        value = join(value, other.all);                                          \
    }
#endif

// Many members first combine their cells in runs of FAN, whose roots follow them.
#define FAN (MEMBERS <= 16 || MEMBERS <= GANG ? 1 : MEMBERS <= 64 ? 8 : 16)
#define PLACES (FAN == 1 ? MEMBERS : MEMBERS + MEMBERS / FAN)
#define TEAM_CELL(cell, i) ((local cell*)scratch)[ACROSS ? (i) * TEAMS + team : team * PLACES + (i)]
#define CLIMB_TEAM(cell, join, nothing, value, first, count)                                     \
    {                                                                                            \
        cell some[count];                                                                        \
        _Pragma("unroll") for (int k = 0; k < (count); ++k) some[k] = TEAM_CELL(cell, (first) + k); \
        CLIMB(join, nothing, some, count)                                                        \
        value = some[0];                                                                         \
    }
#if MEMBERS <= GANG
#define FINISH_TEAM(cell, join, nothing, value)                                     \
    value = lane % TEAM_WIDTH < MEMBERS ? TEAM_CELL(cell, lane % TEAM_WIDTH) : nothing; \
    COMBINE_GANG(cell, join, value, TEAM_WIDTH)
#elif FAN == 1
#define FINISH_TEAM(cell, join, nothing, value) CLIMB_TEAM(cell, join, nothing, value, 0, MEMBERS)
#else
#define FINISH_TEAM(cell, join, nothing, value)                   \
    if (lane == 0 && member < MEMBERS / FAN) {                    \
        CLIMB_TEAM(cell, join, nothing, value, member * FAN, FAN) \
        TEAM_CELL(cell, MEMBERS + member) = value;                \
    }                                                             \
    barrier(CLK_LOCAL_MEM_FENCE);                                 \
    CLIMB_TEAM(cell, join, nothing, value, MEMBERS, MEMBERS / FAN)
#endif

// Gives every work-item of a team the root of its members' cells.
#if MEMBERS == 1
#define COMBINE_TEAM(cell, join, nothing, value)
#else
#define COMBINE_TEAM(cell, join, nothing, value)    \
    if (has_combined) barrier(CLK_LOCAL_MEM_FENCE); \
    has_combined = true;                            \
    if (lane == 0) TEAM_CELL(cell, member) = value; \
    barrier(CLK_LOCAL_MEM_FENCE);                   \
    FINISH_TEAM(cell, join, nothing, value)
#endif

#if CARRIES_IN_LOCAL
#define DECLARE_CARRIED(type, name) local type name[ROOM * GROUP];
#define CARRIED(name) name[(block * UNROLL + turn) * GROUP + id]
#else
#define DECLARE_CARRIED(type, name) type name[ROOM];
#define CARRIED(name) name[block * UNROLL + turn]
#endif

KERNEL(GROUP) clave_rows(PARAMETERS, const ulong tasks, const ulong near_tasks, const uint segment, const uint share) {
#if MEMBERS > 1
    local ulong4 scratch[(TEAMS * PLACES * CELL_BYTES + 31) / 32];
    bool has_combined = false;
#endif
#if GANG > 1 && PTX_LEVEL == 0
    local uint passed[GROUP];
#endif
    ALIASES
    const uint id = get_local_id(0), length = LENGTH;
    const uint lane = id % GANG, member = (ACROSS ? id / TEAMS : id / GANG) % MEMBERS;
    const uint team = ACROSS ? id % TEAMS : id / (GANG * MEMBERS);
    const INDEX own_task = (INDEX)get_group_id(0) * TEAMS + team;
#if MEMBERS * GANG == 1
    if (own_task >= (INDEX)tasks) return;
    const bool has_task = true;
#else
    const bool has_task = TEAMS == 1 || own_task < (INDEX)tasks;
#endif
    const INDEX task = has_task ? own_task : 0;
#if REDUCES
    const INDEX vector = task;
    const uint own_begin = member * (LEVELS == 1 ? BLOCK : segment), begin = own_begin;
#else
    const INDEX segments = (length + segment - 1) / segment, far = task / (INDEX)near_tasks;
    const INDEX vector = far / segments * (INDEX)near_tasks + task % (INDEX)near_tasks;
    const uint own_begin = far % segments * segment, begin = SHIFTS ? min(own_begin, length - segment) : own_begin;
#endif
    const uint blocks = COUNT_BLOCKS, rows_overlap = 0;
    LOCATE_ROW(ACROSS ? vector * WIDTH : vector)
    WORK
}
