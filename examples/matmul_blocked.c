/* The product of matmul_naive.c, a tile of b at a time. It needs --size 96K too. */
#include <stddef.h>

#define N 64
#define TILE 16

void kernel(void *buffer, size_t bytes);

void kernel(void *buffer, size_t bytes)
{
    double(*a)[N] = buffer, (*b)[N] = a + N, (*c)[N] = b + N;

    (void)bytes;
    for (int k0 = 0; k0 < N; k0 += TILE)
        for (int j0 = 0; j0 < N; j0 += TILE)
            for (int i = 0; i < N; i++)
                for (int k = k0; k < k0 + TILE; k++)
                    for (int j = j0; j < j0 + TILE; j++)
                        c[i][j] += a[i][k] * b[k][j];
}
