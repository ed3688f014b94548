// What a scan or a compression carries from item to item. The host defines COUNTS for a compression, FLAGS as
// one of the three below, POSITION as a type that holds the count, and for a scan clave_operate
// and, if it is of numbers, MASK as the signed integer of their size.

#define NO_FLAGS 0
#define GIVEN_FLAGS 1
#define KEY_FLAGS 2  // set at each item whose key differs from the one before

#if FLAGS == NO_FLAGS
#define FLAG_OF(item, previous, index) 0U
#elif FLAGS == GIVEN_FLAGS
#define FLAG_OF(item, previous, index) ((uint)(item).flag)
#else
#define FLAG_OF(item, previous, index) ((uint)((index) == 0 | clave_differ((previous).key, (item).key)))
#endif

// Only keys are compared with the item before; an in-place scan must not touch that one.
#if FLAGS == KEY_FLAGS
#define ITEM_BEFORE(index, item) READ_ITEM(max((ulong)(index), 1UL) - 1)
#else
#define ITEM_BEFORE(index, item) (item)
#endif

// A CPU's compiler would make a choice between numbers a branch, which short runs keep mispredicting.
#if defined(MASK) && !GPU_SHAPE
#define clave_choose(condition, a, b) \
    AS(VALUE_TYPE, (MASK)((AS(MASK, a) & -(MASK)(condition)) | (AS(MASK, b) & ((MASK)(condition) - 1))))
#else
#define clave_choose(condition, a, b) ((condition) ? (a) : (b))
#endif

#if COUNTS

typedef POSITION clave_cell;
#define clave_combine(earlier, later) ((earlier) + (later))
#define CELL(value, flag) ((clave_cell)(flag))
#define COPY_MEMBERS(to, from) ((to) = (from))

#elif FLAGS == NO_FLAGS

typedef struct {
    VALUE_TYPE value;
} clave_cell;
ALWAYS_INLINE clave_cell clave_combine(const clave_cell earlier, const clave_cell later) {
    clave_keep_stores();
    return (clave_cell){clave_operate(earlier.value, later.value)};
}
#define CELL(value, flag) ((clave_cell){value})
#define COPY_MEMBERS(to, from) ((to).value = (from).value)

#else

// The value since the last head, and how many heads there were.
typedef struct {
    VALUE_TYPE value;
    POSITION heads;
} clave_cell;
ALWAYS_INLINE clave_cell clave_combine(const clave_cell earlier, const clave_cell later) {
    clave_keep_stores();
    return (clave_cell){clave_choose(later.heads != 0, later.value, clave_operate(earlier.value, later.value)),
                        earlier.heads + later.heads};
}
#define CELL(value, flag) ((clave_cell){value, flag})
#define COPY_MEMBERS(to, from) ((to).value = (from).value, (to).heads = (from).heads)

#endif

// A scan's result for an item, given all before it and all through it.
#if EXCLUSIVE
#define RESULT(starts, before, through) clave_choose(starts, initial, clave_operate(initial, (before).value))
#else
#define RESULT(starts, before, through) ((through).value)
#endif

#if FLAGS == KEY_FLAGS
#define RUN_KEYS_PARAMETERS , global KEY_TYPE *run_keys, const ulong run_keys_at
#else
#define RUN_KEYS_PARAMETERS
#endif
