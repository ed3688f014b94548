/* Clave for C99, and for languages that declare foreign functions by hand.
 *
 * - A function gives a status, and its results through pointers, which must not be null. On failure each
 *   result is zero, arrays are as they were, and `clave_last_error` says why.
 * - A handle is a positive number. One that is 0, released, made up or of another kind is refused. Release
 *   each once, in any order: an object lives for as long as another needs it.
 * - Text is UTF-8. A text result goes to `buffer`, which has room for `capacity` bytes with the final zero,
 *   and `length` gets its whole length without that zero. A capacity of 0 asks for the length alone.
 * - Positions count from 0. So do axes, or from -1 for the last. Items lie in row-major order.
 * - Every call is safe from any thread, and masks floating-point traps while it runs.
 */

#ifndef CLAVE_CLAVE_H
#define CLAVE_CLAVE_H

#include <stdint.h>

#ifndef _WIN32
#define CLAVE_CALL
#define CLAVE_C_API __attribute__((visibility("default")))
#elif defined(CLAVE_BUILDING)
#define CLAVE_CALL __stdcall
#define CLAVE_C_API __declspec(dllexport)
#else
#define CLAVE_CALL __stdcall
#define CLAVE_C_API __declspec(dllimport)
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef int32_t clave_device;
typedef int32_t clave_array; /* or a view of one */
typedef int32_t clave_mapping;
typedef int32_t clave_sparse;
typedef int32_t clave_program;
typedef int32_t clave_args;

/* Stands in for a list of no arguments, or for the array of a kernel's null pointer or of a call's `None`. */
enum { CLAVE_NONE = -1 };

/* Statuses. */
enum {
    CLAVE_OK = 0,
    CLAVE_ERROR_USAGE = 1,         /* the call cannot be right as written */
    CLAVE_ERROR_BUILD = 2,         /* the compiler refused the source; the message holds its log */
    CLAVE_ERROR_DEVICE = 3,        /* the device or its driver failed, or there is none */
    CLAVE_ERROR_OUT_OF_MEMORY = 4, /* on the device or the host */
    CLAVE_ERROR_FILE = 5,          /* a file cannot be read, understood or written */
    CLAVE_ERROR_CHECK = 6,         /* check mode caught a kernel writing where it must not */
    CLAVE_ERROR_HANDLE = 7,        /* a handle is 0, released, made up or of another kind */
    CLAVE_ERROR_TRUNCATED = 8,     /* the buffer holds only the start of the text; `length` is still set */
    CLAVE_ERROR_OTHER = 9
};

/* Element types. Add `CLAVE_TIMES * n` for an OpenCL vector of n lanes, or for a struct of n bytes. */
enum {
    CLAVE_BOOL = 1, /* one byte */
    CLAVE_INT8 = 2,
    CLAVE_UINT8 = 3,
    CLAVE_INT16 = 4,
    CLAVE_UINT16 = 5,
    CLAVE_INT32 = 6,
    CLAVE_UINT32 = 7,
    CLAVE_INT64 = 8,
    CLAVE_UINT64 = 9,
    CLAVE_FLOAT32 = 10,
    CLAVE_FLOAT64 = 11,
    CLAVE_STRUCTURE = 12,
    CLAVE_FLOAT16 = 13,
    CLAVE_BFLOAT16 = 14,
    CLAVE_COMPLEX64 = 15, /* two floats, the real part first */
    CLAVE_COMPLEX128 = 16,
    CLAVE_TIMES = 256
};

/* Reductions. A scan takes the first four. */
enum {
    CLAVE_REDUCE_SUM = 1,
    CLAVE_REDUCE_PROD = 2,
    CLAVE_REDUCE_MIN = 3,
    CLAVE_REDUCE_MAX = 4,
    CLAVE_REDUCE_ARGMIN = 5,
    CLAVE_REDUCE_ARGMAX = 6,
    CLAVE_REDUCE_MEAN = 7,
    CLAVE_REDUCE_NORM = 8,
    CLAVE_REDUCE_ANY = 9,
    CLAVE_REDUCE_ALL = 10,
    CLAVE_REDUCE_COUNT_NONZERO = 11
};

/* Orders of a sort. */
enum { CLAVE_ASCENDING = 1, CLAVE_DESCENDING = 2 };

/* Uses of a mapping. */
enum { CLAVE_MAP_READ = 1, CLAVE_MAP_READ_WRITE = 2 };

/* ---- Errors and version ---- */

/* Why this thread's latest failed call failed, in up to 16 KiB. It stays until the thread's next failure. */
CLAVE_C_API const char* CLAVE_CALL clave_last_error(void);
/* The same as a text result. This call never changes the message. */
CLAVE_C_API int32_t CLAVE_CALL clave_copy_last_error(char* buffer, int32_t capacity, int32_t* length);
/* The library's version, such as `0.1.0`. */
CLAVE_C_API int32_t CLAVE_CALL clave_version(char* buffer, int32_t capacity, int32_t* length);

/* ---- Devices ---- */

/* How many devices there are; 0 where no driver is installed. */
CLAVE_C_API int32_t CLAVE_CALL clave_device_count(int32_t* result);
/* Opens `gpu`, `cpu`, an id such as `1:0` or part of a name; the best device if that is null or empty. */
CLAVE_C_API int32_t CLAVE_CALL clave_device_open(const char* selector, clave_device* result);
/* Opens one of the devices that `clave_device_count` counts. */
CLAVE_C_API int32_t CLAVE_CALL clave_device_open_at(int32_t index, clave_device* result);
/* A property that is text, such as `name`. */
CLAVE_C_API int32_t CLAVE_CALL clave_device_text(clave_device device, const char* property, char* buffer,
                                                 int32_t capacity, int32_t* length);
/* A property that is a number, such as `global_memory`. */
CLAVE_C_API int32_t CLAVE_CALL clave_device_number(clave_device device, const char* property, double* result);
/* Waits for all work issued so far. A read waits by itself. */
CLAVE_C_API int32_t CLAVE_CALL clave_device_finish(clave_device device);
CLAVE_C_API int32_t CLAVE_CALL clave_device_release(clave_device device);

/* ---- Arrays ---- */

/* An array of zeros, whose shape is `rank` extents. */
CLAVE_C_API int32_t CLAVE_CALL clave_zeros(clave_device device, int32_t type, int32_t rank,
                                           const int64_t* extents, clave_array* result);
/* An array of 0, 1, 2 ... */
CLAVE_C_API int32_t CLAVE_CALL clave_iota(clave_device device, int32_t type, int32_t rank,
                                          const int64_t* extents, clave_array* result);
/* A copy of host memory, whose `bytes` must be exactly the array's. */
CLAVE_C_API int32_t CLAVE_CALL clave_upload(clave_device device, int32_t type, int32_t rank,
                                            const int64_t* extents, const void* items, int64_t bytes,
                                            clave_array* result);
/* Reads a file, with the format that its extension names. */
CLAVE_C_API int32_t CLAVE_CALL clave_load(clave_device device, const char* path, clave_array* result);
/* The same with options, for a table that is refused as ambiguous. Text that is null or empty, and a header
 * of -1, are worked out from the file. `type` is that of fractions: CLAVE_FLOAT64 or CLAVE_FLOAT32.
 * `separator` is a sign, "tab", "space" or "none"; `decimal` is "." or ","; `header` counts the lines above
 * the data; `comment` starts rows to skip, or is "none"; `encoding` is a name such as "cp1252". */
CLAVE_C_API int32_t CLAVE_CALL clave_load_with(clave_device device, const char* path, int32_t type,
                                               const char* separator, const char* decimal, int32_t header,
                                               const char* comment, const char* encoding,
                                               clave_array* result);
/* Writes a file by rename, so that a failure leaves an older one whole. */
CLAVE_C_API int32_t CLAVE_CALL clave_save(const char* path, clave_array array);
/* A contiguous copy. */
CLAVE_C_API int32_t CLAVE_CALL clave_array_clone(clave_array array, clave_array* result);
CLAVE_C_API int32_t CLAVE_CALL clave_array_release(clave_array array);

/* The element type, the number of items, the number of axes, and the extent of one. */
CLAVE_C_API int32_t CLAVE_CALL clave_array_type(clave_array array, int32_t* result);
CLAVE_C_API int32_t CLAVE_CALL clave_array_size(clave_array array, int64_t* result);
CLAVE_C_API int32_t CLAVE_CALL clave_array_rank(clave_array array, int32_t* result);
CLAVE_C_API int32_t CLAVE_CALL clave_array_extent(clave_array array, int32_t axis, int64_t* result);

/* Copies every item to or from host memory, whose `bytes` must be exactly the array's. */
CLAVE_C_API int32_t CLAVE_CALL clave_array_read(clave_array array, void* items, int64_t bytes);
CLAVE_C_API int32_t CLAVE_CALL clave_array_write(clave_array array, const void* items, int64_t bytes);
/* Reads or writes one number, by its place among all the items. It must keep its value, though a double may
 * round to a float. */
CLAVE_C_API int32_t CLAVE_CALL clave_array_get(clave_array array, int64_t index, double* result);
CLAVE_C_API int32_t CLAVE_CALL clave_array_set(clave_array array, int64_t index, double value);
/* Writes the source's items, broadcast, over the target's. A narrower type is refused, though integers may
 * round to floats. */
CLAVE_C_API int32_t CLAVE_CALL clave_array_assign(clave_array target, clave_array source);

/* Grows an array of rank 1 by whole items, which gather on the host until its next use. Views detach. */
CLAVE_C_API int32_t CLAVE_CALL clave_array_append(clave_array array, const void* items, int64_t bytes);
/* Keeps the first items and adds zeros. If the size changes, views detach. */
CLAVE_C_API int32_t CLAVE_CALL clave_array_resize(clave_array array, int32_t rank, const int64_t* extents);

/* ---- Views: they share an array's items, and serve as arrays but cannot grow ---- */

/* From `begin` to before `end` along an axis, in steps that may be negative. No position counts from the
 * end, so a whole axis backwards is from n - 1 to -1. */
CLAVE_C_API int32_t CLAVE_CALL clave_array_slice(clave_array array, int32_t axis, int64_t begin, int64_t end,
                                                 int64_t step, clave_array* result);
/* The same contiguous items in another shape. */
CLAVE_C_API int32_t CLAVE_CALL clave_array_reshape(clave_array array, int32_t rank, const int64_t* extents,
                                                   clave_array* result);
/* With two axes swapped. */
CLAVE_C_API int32_t CLAVE_CALL clave_array_transpose(clave_array array, int32_t first, int32_t second,
                                                     clave_array* result);
/* The same bytes as another type. The last axis takes up a difference in size. */
CLAVE_C_API int32_t CLAVE_CALL clave_array_as(clave_array array, int32_t type, clave_array* result);

/* ---- Mappings ---- */

/* Gives the host a contiguous array's items until the release. Work that conflicts with that is refused. */
CLAVE_C_API int32_t CLAVE_CALL clave_array_map(clave_array array, int32_t use, void** items, int64_t* bytes,
                                               clave_mapping* result);
CLAVE_C_API int32_t CLAVE_CALL clave_mapping_release(clave_mapping mapping);

/* ---- Arguments of a launch, an evaluation or a call ----
 *
 * Each call adds one to the list: by name, or as the next by position if the name is null or empty. A call
 * that takes the list empties it, even if that call fails, so that no argument is ever used twice unasked.
 */

/* An empty list, which can serve any number of calls. */
CLAVE_C_API int32_t CLAVE_CALL clave_args_create(clave_args* result);
/* An array, as it will be at the time of the call. */
CLAVE_C_API int32_t CLAVE_CALL clave_args_array(clave_args args, const char* name, clave_array array);
/* A number, for a parameter of any type in which it keeps its value. */
CLAVE_C_API int32_t CLAVE_CALL clave_args_number(clave_args args, const char* name, double value);
/* The same, but whole: in an expression it leaves integers as integers, and can be an index. */
CLAVE_C_API int32_t CLAVE_CALL clave_args_integer(clave_args args, const char* name, int64_t value);
/* A struct, an OpenCL vector or a number, copied from its bytes. */
CLAVE_C_API int32_t CLAVE_CALL clave_args_item(clave_args args, const char* name, int32_t type,
                                               const void* item, int64_t bytes);
/* Room for `count` items in each work-group, for a `local T*` parameter. */
CLAVE_C_API int32_t CLAVE_CALL clave_args_local(clave_args args, const char* name, int64_t count);
/* A sparse matrix, for an expression or a call. */
CLAVE_C_API int32_t CLAVE_CALL clave_args_sparse(clave_args args, const char* name, clave_sparse matrix);
/* These three are for `clave_call` alone. A word, such as `right`, `max` or `float32`: */
CLAVE_C_API int32_t CLAVE_CALL clave_args_text(clave_args args, const char* name, const char* text);
/* A list of `rank` extents or axes: */
CLAVE_C_API int32_t CLAVE_CALL clave_args_list(clave_args args, const char* name, int32_t rank,
                                               const int64_t* items);
/* Python's `start:stop:step`. A negative bound counts from the end, and one that is outside is clipped. */
CLAVE_C_API int32_t CLAVE_CALL clave_args_slice(clave_args args, const char* name, int64_t start,
                                                int64_t stop, int64_t step);
CLAVE_C_API int32_t CLAVE_CALL clave_args_release(clave_args args);

/* ---- Your own kernels ---- */

/* Compiles OpenCL C. `options` is null, or words such as `-D N=4 -I "my headers" -cl-mad-enable`. Only
 * double quotes join words. */
CLAVE_C_API int32_t CLAVE_CALL clave_build(clave_device device, const char* source, const char* options,
                                           clave_program* result);
/* The same for a file, with its own folder on the include path. */
CLAVE_C_API int32_t CLAVE_CALL clave_build_file(clave_device device, const char* path, const char* options,
                                                clave_program* result);
/* The compiler's warnings. */
CLAVE_C_API int32_t CLAVE_CALL clave_program_log(clave_program program, char* buffer, int32_t capacity,
                                                 int32_t* length);
CLAVE_C_API int32_t CLAVE_CALL clave_program_release(clave_program program);

/* Checks the arguments against the kernel's signature and queues exactly these work-items; it does not wait.
 * `range` and `group` have `rank` counts, x first. With a null `group`, Clave chooses the local size. */
CLAVE_C_API int32_t CLAVE_CALL clave_launch(clave_program program, const char* kernel, clave_args args,
                                            int32_t rank, const int64_t* range, const int64_t* group);
/* The same with the range rounded up to whole groups, for a kernel that guards its index. */
CLAVE_C_API int32_t CLAVE_CALL clave_launch_padded(clave_program program, const char* kernel, clave_args args,
                                                   int32_t rank, const int64_t* range, const int64_t* group);

/* ---- Any operation, and expressions ---- */

/* Calls an operation by its name, with the parameters and defaults that it has in Python. The first `count`
 * results go to `results`, and `CLAVE_NONE` to any place that is left; with a `count` of 0 it may be null.
 * Arrays from nothing are made on `device`. */
CLAVE_C_API int32_t CLAVE_CALL clave_call(clave_device device, const char* function, clave_args args,
                                          int32_t count, clave_array* results);
/* Evaluates text in Python's syntax, such as `A @ x + sin(b)`, with named arguments. Random arrays that
 * name no seed differ from call to call. */
CLAVE_C_API int32_t CLAVE_CALL clave_eval(clave_device device, const char* expression, clave_args args,
                                          clave_array* result);
/* The same over a target's items, as `clave_array_assign` writes them, except that `CLAVE_FLOAT64` may round
 * to `CLAVE_FLOAT32`. The target may be an argument. */
CLAVE_C_API int32_t CLAVE_CALL clave_eval_into(clave_array target, const char* expression, clave_args args);
/* The same for one element-wise function of `count` arrays, by its NumPy name, such as `add` or `sin`. */
CLAVE_C_API int32_t CLAVE_CALL clave_apply(clave_array target, const char* function, int32_t count,
                                           const clave_array* operands);

/* ---- Reductions, scans and sorts ---- */

/* Reduces all items. An integer that a double would round is refused. */
CLAVE_C_API int32_t CLAVE_CALL clave_reduce(clave_array array, int32_t reduction, double* result);
/* Reduces along an axis, and does not wait. */
CLAVE_C_API int32_t CLAVE_CALL clave_reduce_axis(clave_array array, int32_t reduction, int32_t axis,
                                                 clave_array* result);
/* The dot product of two vectors. */
CLAVE_C_API int32_t CLAVE_CALL clave_dot(clave_array a, clave_array b, double* result);
/* Running results up to and with each item, or up to before it. */
CLAVE_C_API int32_t CLAVE_CALL clave_inclusive_scan(clave_array array, int32_t reduction,
                                                    clave_array* result);
CLAVE_C_API int32_t CLAVE_CALL clave_exclusive_scan(clave_array array, int32_t reduction,
                                                    clave_array* result);
/* Stable sorts of rank 1, in place, with NaN last. */
CLAVE_C_API int32_t CLAVE_CALL clave_sort(clave_array keys, int32_t order);
CLAVE_C_API int32_t CLAVE_CALL clave_sort_by_key(clave_array keys, clave_array values, int32_t order);
/* The positions of the keys in their sorted order, as `CLAVE_INT64`. */
CLAVE_C_API int32_t CLAVE_CALL clave_argsort(clave_array keys, int32_t order, clave_array* result);

/* ---- Products ---- */

/* (m, n) times (n), and (m, k) times (k, n). Further axes in front are batches, which broadcast. */
CLAVE_C_API int32_t CLAVE_CALL clave_matvec(clave_array a, clave_array x, clave_array* result);
CLAVE_C_API int32_t CLAVE_CALL clave_matmul(clave_array a, clave_array b, clave_array* result);
/* `y = alpha * a x + beta * y` and `c = alpha * a b + beta * c`. With `beta` 0, the output is not read. */
CLAVE_C_API int32_t CLAVE_CALL clave_gemv(double alpha, clave_array a, clave_array x, double beta,
                                          clave_array y);
CLAVE_C_API int32_t CLAVE_CALL clave_gemm(double alpha, clave_array a, clave_array b, double beta,
                                          clave_array c);
/* `matrix * (x, y, z, 1)` for each vertex, from host memory to host memory. All three buffers hold `type`,
 * a float type; the matrix is 16 numbers, rows first. An output with room for only xyz needs a last
 * row of 0 0 0 1. */
CLAVE_C_API int32_t CLAVE_CALL clave_transform_vertices(clave_device device, int32_t type, const void* matrix,
                                                        int64_t matrix_bytes, const void* xyz,
                                                        int64_t xyz_bytes, void* xyzw, int64_t xyzw_bytes);

/* ---- Sparse matrices ---- */

/* `values[i]` lies at (`rows[i]`, `columns[i]`), in any order. Values at one place are summed. */
CLAVE_C_API int32_t CLAVE_CALL clave_sparse_from_triplets(int64_t row_count, int64_t column_count,
                                                          clave_array rows, clave_array columns,
                                                          clave_array values, clave_sparse* result);
/* Row r has the columns and values from `offsets[r]` to before `offsets[r + 1]`. */
CLAVE_C_API int32_t CLAVE_CALL clave_sparse_from_csr(int64_t row_count, int64_t column_count,
                                                     clave_array offsets, clave_array columns,
                                                     clave_array values, clave_sparse* result);
/* Reads a Matrix Market file as a float type. */
CLAVE_C_API int32_t CLAVE_CALL clave_sparse_load(clave_device device, const char* path, int32_t type,
                                                 clave_sparse* result);
/* The first call builds a second copy of the matrix, which later calls share. */
CLAVE_C_API int32_t CLAVE_CALL clave_sparse_transpose(clave_sparse matrix, clave_sparse* result);
/* The shape, and how many values are stored. */
CLAVE_C_API int32_t CLAVE_CALL clave_sparse_size(clave_sparse matrix, int64_t* row_count,
                                                 int64_t* column_count, int64_t* nonzeros);
/* `clave_matvec` and `clave_gemv` of a sparse matrix. */
CLAVE_C_API int32_t CLAVE_CALL clave_sparse_matvec(clave_sparse a, clave_array x, clave_array* result);
CLAVE_C_API int32_t CLAVE_CALL clave_sparse_gemv(double alpha, clave_sparse a, clave_array x, double beta,
                                                 clave_array y);
CLAVE_C_API int32_t CLAVE_CALL clave_sparse_release(clave_sparse matrix);

#ifdef __cplusplus
}
#endif

#endif
