/* A kernel for --kernel-file: reads a matrix of bytes by columns, the order that misses.
 *
 *     ./compare --kernel-file examples/kernel_columns.c --events LOADS,L1D_LOAD_MISS
 *
 * One copy makes one load for each element, and one more to return. */
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define COLUMNS 64

void kernel_prepare(void *buffer, size_t bytes);
void kernel(void *buffer, size_t bytes);

/* Runs before each window, and leaves the matrix in the cache if it fits. */
void kernel_prepare(void *buffer, size_t bytes)
{
    memset(buffer, 1, bytes);
}

void kernel(void *buffer, size_t bytes)
{
    const volatile uint8_t *matrix = buffer; /* volatile: the compiler keeps every load */
    const size_t rows = bytes / COLUMNS;

    for (size_t column = 0; column < COLUMNS; column++) {
        for (size_t row = 0; row < rows; row++)
            (void)matrix[row * COLUMNS + column];
    }
}
