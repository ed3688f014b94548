// The search for a pivot. A candidate is a size and a row. The bits of a size order as it does, and put NaN last.

#define Candidate JOIN(BITS, 2)
#define better(a, b) ((b).x > (a).x || ((b).x == (a).x && (b).y < (a).y) ? (b) : (a))
DEFINE_REDUCTION(group_best, Candidate, better, GROUP)
