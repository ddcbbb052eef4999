/* A kernel for count: a product of 64 x 64 matrices that walks down the columns of b.
 *
 *     ./compare count examples/matmul_naive.c examples/matmul_blocked.c --size 96K */
#include <stddef.h>

#define N 64

void kernel(void *buffer, size_t bytes);

void kernel(void *buffer, size_t bytes)
{
    double(*a)[N] = buffer, (*b)[N] = a + N, (*c)[N] = b + N;

    (void)bytes;
    for (int i = 0; i < N; i++) {
        for (int j = 0; j < N; j++) {
            double sum = 0;

            for (int k = 0; k < N; k++)
                sum += a[i][k] * b[k][j];
            c[i][j] = sum;
        }
    }
}
