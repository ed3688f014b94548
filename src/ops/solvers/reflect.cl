// Householder reflectors for QR, and for the reductions to tridiagonal, bidiagonal and Hessenberg form. A column of the
// workspace ends as its reflector's v, with all its zeros and its 1, so that products can take it as it lies.

// The whole group turns a column into a reflector, and gives its tau. The rows from `top` to the head go to `kept`.
ALWAYS_INLINE SUM reflect(global Vector* column, const int vectors, const int top, const int head, global SUM* kept,
                          const long kept_row, local SUM* room) {
    const int id = get_local_id(0);
    synchronize();
    const SUM alpha = ((global SUM*)column)[head];
    for (int i = top + id; i < head; i += GROUP) kept[i * kept_row] = ((global SUM*)column)[i];
    REAL scale = 1, tail = 0;
#pragma unroll 1
    for (int pass = 0; pass < 2; ++pass) {
        Vector squares = 0;
        for (int i = head / WIDTH + id; i < vectors; i += GROUP) {
            const Vector x = DEPTHS(i, head) > 0 ? column[i] * scale : (Vector)0;
            squares = fma(x, x, squares);
        }
        tail = real_part(group_sum(of_real(JOIN(add_lanes, LANES(WIDTH))(squares)), room));
        if (pass == 1 || is_in_range(tail + squared(alpha))) break;
        scale = rescaling_for(tail + squared(alpha));
    }
    REAL beta;
    SUM factor;
    const SUM tau = choose_reflector(alpha * scale, tail, &beta, &factor);
    if (id == 0) kept[head * kept_row] = of_real(beta / scale);
    for (int i = id; i < vectors; i += GROUP) {
        const Vector depths = DEPTHS(i, head), above = depths == 0 ? repeat(WIDTH, of_real(1)) : (Vector)0;
        column[i] = depths > 0 ? scaled(WIDTH, factor, column[i] * scale) : above;
    }
    return tau;
}

#ifdef PANEL

ALWAYS_INLINE void subtract_multiple(global Vector* restrict y, const SUM factor, global const Vector* restrict x,
                                     const int first, const int end) {
#pragma unroll 4
    for (int i = first; i < end; i += TEAM) y[i] = less_multiple(y[i], factor, x[i]);
}

// A group factors some columns of one matrix. It makes each reflector together, and then a team takes each later column.
KERNEL(GROUP)
reflect_panel(MATRICES(a), MATRICES(r), MATRICES(taus), const int vectors, const int first, const int end) {
    local SUM room[ROOM_CELLS];
    const int id = get_local_id(0), team = id / TEAM;
    LOCATE(a, get_group_id(0)), LOCATE(r, get_group_id(0)), LOCATE(taus, get_group_id(0));
    for (int j = first; j < end; ++j) {
        const SUM tau = reflect(COLUMN(a, j), vectors, 0, j, r + j * r_column, r_row, room);
        if (id == 0) AT(taus, j, 0) = tau;
        synchronize();
        for (int next = j + 1; next < end; next += GROUP / TEAM) {
            const int c = min(next + team, end - 1), from = j / WIDTH + id % TEAM;
            const int to = next + team < end && !is_zero(tau) ? vectors : 0;
            const SUM dot = team_sum(partial_dot(COLUMN(a, j), COLUMN(a, c), from, to, TEAM), room);
            subtract_multiple(COLUMN(a, c), scaled(1, conjugate(1, tau), dot), COLUMN(a, j), from, to);
        }
    }
}

#else

// A reduction leaves each step's change, A -= v y^H + x u^H, to the pass that needs the result, so that the matrix is
// read once a step. In a Hermitian matrix, x is y less `excess` times v, and u is v.
#define PENDING MATRICES(v), MATRICES(y), MATRICES(x), MATRICES(u), MATRICES(excess)
#define LOCATE_PENDING(matrix) \
    LOCATE(v, matrix), LOCATE(y, matrix), LOCATE(x, matrix), LOCATE(u, matrix), LOCATE(excess, matrix)

// Updates a work-item's part of a column, and gives its part of the new column's adjoint times z.
ALWAYS_INLINE SUM update(global Vector* restrict column, const SUM y, const SUM u, const REAL excess,
                         global const Vector* restrict v, global const Vector* restrict x,
                         global const Vector* restrict z, const int first, const int end) {
    const SUM of_v = conjugate(1, y - excess * u), of_x = conjugate(1, u);
    Vector sums = 0;
#pragma unroll 2
    for (int i = first; i < end; i += GROUP) {
        const Vector items = less_multiple(less_multiple(column[i], of_v, v[i]), of_x, x[i]);
        column[i] = items;
        sums = multiply_add(WIDTH, conjugate(WIDTH, items), z[i], sums);
    }
    return add_items(sums);
}

#ifdef SWEEP

// A group updates one column c from row `top` on, and gives item c of the next y, which is tau A^H z.
KERNEL(GROUP)
sweep(MATRICES(a), PENDING, MATRICES(z), MATRICES(tau), MATRICES(next_y), const int vectors, const int top,
      const int first, const int count) {
    local SUM room[ROOM_CELLS];
    const ulong matrix = get_group_id(0) / count;
    const int c = first + (get_group_id(0) - matrix * count);
    LOCATE(a, matrix), LOCATE_PENDING(matrix), LOCATE(z, matrix), LOCATE(tau, matrix), LOCATE(next_y, matrix);
    const SUM factor = *tau;
    const SUM own = update(COLUMN(a, c), y[c], u[c], real_part(*excess), COLUMN(v, 0), COLUMN(x, 0), COLUMN(z, 0),
                           top / WIDTH + get_local_id(0), vectors);
    const SUM dot = group_sum(own, room);
    if (get_local_id(0) == 0) next_y[c] = scaled(1, factor, dot);
}

#else

// A group updates column j of one matrix from row `top` on, and makes its reflector.
KERNEL(GROUP)
reflect_column(MATRICES(a), PENDING, MATRICES(taus), MATRICES(kept), const int vectors, const int top, const int j,
               const int head, const int is_hermitian) {
    local SUM room[ROOM_CELLS];
    const int id = get_local_id(0), from = top / WIDTH + id;
    const ulong matrix = get_group_id(0);
    LOCATE(a, matrix), LOCATE_PENDING(matrix), LOCATE(taus, matrix), LOCATE(kept, matrix);
    const SUM dot = group_sum(partial_dot(COLUMN(y, 0), COLUMN(v, 0), from, is_hermitian ? vectors : 0, GROUP), room);
    // Rounding gives it an imaginary part, which would grow from step to step.
    const REAL correction = is_hermitian ? real_part(scaled(1, AT(taus, max(j - 1, 0), 0), dot)) : 0;
    update(COLUMN(a, j), y[j], u[j], correction, COLUMN(v, 0), COLUMN(x, 0), COLUMN(v, 0), from, vectors);
    const SUM tau = reflect(COLUMN(a, j), vectors, top, head, kept + j * kept_column, kept_row, room);
    if (id == 0) AT(taus, j, 0) = tau, *excess = of_real(correction);
}

#endif
#endif
