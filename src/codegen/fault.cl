// How a kernel raises an error for the host's next wait. The first to come leaves its row of the table of functions
// and two numbers for that row's message, as evaluate/body_launch.cpp reads them. The words start as zeros. It gives 0.

RARELY_CALLED int clave_raise(global int* const fault, const int row, const long value, const int is_signed,
                              const long bound) {
    if (atomic_cmpxchg(fault, 0, row) != 0) return 0;
    fault[1] = is_signed;
    ((global long*)fault)[1] = value;
    ((global long*)fault)[2] = bound;
    return 0;
}
