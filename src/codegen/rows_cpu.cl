// The CPU shape over rows: a group is one work-item, which takes `share` tasks in turn and is each one's whole team.

#define COMBINE_GANG(cell, join, value, width)
#define COMBINE_TEAM(cell, join, nothing, value)
#define DECLARE_CARRIED(type, name) type name[ROOM];
#define CARRIED(name) name[block * UNROLL + turn]

KERNEL(1) clave_rows(PARAMETERS, const ulong tasks, const ulong near_tasks, const uint segment, const uint share) {
    ALIASES
    const uint length = LENGTH, member = 0, lane = 0;
    const bool has_task = true;
    const ulong per_line = ACROSS ? (COLUMNS + WIDTH - 1) / WIDTH : COLUMNS;
    // A vector that overlaps another goes with that one.
#define SETTLED(task) ((task) + (ACROSS && RAGGED && (task) % per_line == per_line - 1))
    const ulong first = (ulong)get_group_id(0) * share, end = min(first + share, tasks);
    for (ulong task = SETTLED(first), stop = SETTLED(end); task < stop; ++task) {
        const ulong segments = REDUCES ? 1 : (length + segment - 1) / segment;
        const ulong vector = REDUCES ? task : task / near_tasks / segments * near_tasks + task % near_tasks;
        const uint begin = REDUCES ? 0 : task / near_tasks % segments * segment, own_begin = begin;
        const uint blocks = COUNT_BLOCKS;
        const ulong column = vector % per_line * WIDTH;
        const uint rows_overlap = ACROSS && RAGGED ? column - min(column, COLUMNS - WIDTH) : 0;
        LOCATE_ROW(!ACROSS ? vector : !RAGGED ? vector * WIDTH : vector / per_line * COLUMNS + column - rows_overlap)
        WORK
    }
    FINISH_STORES;
}
