// The numbers of a Householder reflector H = I - tau v v^H, as LAPACK chooses them. H^H takes a column to a real beta in
// its head and zeros below, and v has a 1 there.

// A sum of squares outside these bounds is taken again, of items that a power of two has brought within them.
#if SUM_BYTES / PARTS == 4
#define LEAST_SQUARES 0x1p-70f
#define RESCALING 0x1p90f
#else
#define LEAST_SQUARES 0x1p-800
#define RESCALING 0x1p600
#endif
#define is_in_range(squares) ((squares) >= LEAST_SQUARES && (squares) <= 1 / LEAST_SQUARES)
#define rescaling_for(squares) ((squares) < LEAST_SQUARES ? RESCALING : 1 / RESCALING)

// Gives tau. `head` and the squares of the `tail` are of scaled items, and v's tail is `factor` times those.
ALWAYS_INLINE SUM choose_reflector(const SUM head, const REAL tail, REAL* beta, SUM* factor) {
    const SUM imaginary = head - of_real(real_part(head));
    const bool is_done = tail == 0 && (!IS_COMPLEX || is_zero(imaginary));
    *beta = is_done ? real_part(head) : -copysign(sqrt(squared(head) + tail), real_part(head));
    *factor = is_done ? (SUM)0 : quotient(of_real(1), head - of_real(*beta));
    return is_done ? (SUM)0 : (of_real(*beta) - head) / *beta;
}
