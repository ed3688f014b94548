/* Reaches what differs between systems, so that scripts/windows can compare Wine's output with Linux's.
 * It runs in a folder that has another, named "é €". */

#include <clave/clave.h>

#include <stdio.h>
#include <stdlib.h>

static void check(int32_t status) {
    if (status == CLAVE_OK) return;
    fprintf(stderr, "%s\n", clave_last_error());
    exit(EXIT_FAILURE);
}

static void print_sum(clave_array array) {
    double sum;
    check(clave_reduce(array, CLAVE_REDUCE_SUM, &sum));
    printf("%.0f\n", sum);
}

int main(void) {
    const char* const paths[] = {"é €/ü.npy", "é €/ü.csv", "é €/ü.mtx"};
    clave_device device;
    clave_array small, large, loaded;

    check(clave_device_open(NULL, &device));
    check(clave_eval(device, "iota(3, 5) + (2**100 + 5) % 2**64", CLAVE_NONE, &small));
    check(clave_eval(device, "iota(1201, 1001)", CLAVE_NONE, &large));
    for (int i = 0; i < 3; ++i) {
        check(clave_save(paths[i], small));
        check(clave_load(device, paths[i], &loaded));
        print_sum(loaded);
        check(clave_save(paths[i], large)); /* over the older file */
        check(clave_load(device, paths[i], &loaded));
        print_sum(loaded);
    }
    printf("%d\n", clave_load(device, "é €/absent.npy", &loaded));

    /* The program ends with work queued and handles alive. */
    for (int i = 0; i < 20; ++i) check(clave_apply(large, "negative", 1, &large));
    return 0;
}
