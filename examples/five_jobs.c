/* The five jobs in C99: cc five_jobs.c -lclave */

#include <clave/clave.h>

#include <stdio.h>
#include <stdlib.h>

static void check(int32_t status) {
    if (status == CLAVE_OK) return;
    fprintf(stderr, "%s\n", clave_last_error());
    exit(EXIT_FAILURE);
}

static void print(const float* numbers, int count) {
    for (int i = 0; i < count; ++i) printf("%.9g%c", numbers[i], i + 1 < count ? ' ' : '\n');
}

/* Job 1: consecutive numbers, seen through a mapping. */
static void consecutive_numbers(clave_device device) {
    const int64_t count = 512;
    clave_array ids;
    clave_mapping mapping;
    void* items;
    int64_t bytes;

    check(clave_iota(device, CLAVE_UINT32, 1, &count, &ids));
    check(clave_array_map(ids, CLAVE_MAP_READ, &items, &bytes, &mapping));
    for (int i = 0; i < count; ++i) printf("%u ", (unsigned)((const uint32_t*)items)[i]);
    puts("");
    clave_mapping_release(mapping);
    clave_array_release(ids);
}

/* Job 2: matrix times vector, 84 228 372 516. */
static void matrix_times_vector(clave_device device) {
    const int64_t four = 4;
    float numbers[4] = {0, 3, 6, 9};
    clave_array m, x, y;

    check(clave_eval(device, "2 * iota(4, 4, dtype=float32)", CLAVE_NONE, &m));
    check(clave_upload(device, CLAVE_FLOAT32, 1, &four, numbers, sizeof numbers, &x));
    check(clave_matvec(m, x, &y));
    check(clave_array_read(y, numbers, sizeof numbers));
    print(numbers, 4);
    clave_array_release(m);
    clave_array_release(x);
    clave_array_release(y);
}

static const char* const source =
    "kernel void VectorAdd(global const float* a, global const float* b, global float* c, int count) {\n"
    "    const int i = get_global_id(0);\n"
    "    if (i < count) c[i] = a[i] + b[i];\n"
    "}\n";

/* Job 3: growable arrays and a kernel of our own. */
static void vector_add(clave_device device, double* last) {
    const int64_t empty = 0, count = 32;
    clave_array a, b, c;
    clave_program program;
    clave_args args;

    check(clave_zeros(device, CLAVE_FLOAT32, 1, &empty, &a));
    check(clave_zeros(device, CLAVE_FLOAT32, 1, &empty, &b));
    for (float i = 0; i < 32; ++i) {
        check(clave_array_append(a, &i, sizeof i));
        check(clave_array_append(b, &i, sizeof i));
    }
    check(clave_zeros(device, CLAVE_FLOAT32, 1, &count, &c));
    check(clave_build(device, source, NULL, &program));
    check(clave_args_create(&args));
    check(clave_args_array(args, "a", a));
    check(clave_args_array(args, "b", b));
    check(clave_args_array(args, "c", c));
    check(clave_args_integer(args, "count", count));
    check(clave_launch(program, "VectorAdd", args, 1, &count, NULL));
    check(clave_array_get(c, 31, last));
    clave_args_release(args);
    clave_program_release(program);
    clave_array_release(a);
    clave_array_release(b);
    clave_array_release(c);
}

/* Job 4: a function in place. */
static void sine_in_place(clave_device device) {
    const int64_t count = 10240;
    static float numbers[10240];
    clave_array data;

    check(clave_iota(device, CLAVE_FLOAT32, 1, &count, &data));
    check(clave_apply(data, "sin", 1, &data));
    check(clave_array_read(data, numbers, sizeof numbers));
    print(numbers, 10240);
    clave_array_release(data);
}

/* Job 5: a renderer's vertex stage, from host memory to host memory. */
static void vertex_stage(clave_device device) {
    const float matrix[16] = {2, 0, 0, 0, 0, 2, 0, 0, 0, 0, -1, 1, 0, 0, -1, 2};
    const float xyz[9] = {-1, 0, 0, 1, 0, 0, 0, 1, 0};
    float xyzw[12];

    check(clave_transform_vertices(device, CLAVE_FLOAT32, matrix, sizeof matrix, xyz, sizeof xyz, xyzw,
                                   sizeof xyzw));
    print(xyzw, 12);
}

int main(void) {
    clave_device device;
    double last;

    check(clave_device_open(NULL, &device));
    consecutive_numbers(device);
    matrix_times_vector(device);
    vector_add(device, &last);
    printf("%g\n", last);
    sine_in_place(device);
    vertex_stage(device);
    clave_device_release(device);
    return 0;
}
