/* One random instruction, as write.c hands it to run.c. */
#ifndef TRIAL_H
#define TRIAL_H

#include <stdint.h>

/* Fixed, so that addresses in registers are the same in every run. An inaccessible page lies on
 * each side of the data. */
#define CODE_ADDRESS 0x30000000
#define DATA_ADDRESS 0x30010000
#define DATA_BYTES 4096
#define NO_INDEX 0xff
#define MXCSR_DEFAULT 0x1f80
#define ARITHMETIC_FLAGS 0x8d5

/* Whether the virtual PMU's decoder says that the instruction touches an inaccessible page. */
enum prediction {
    PREDICTS_NOTHING,
    PREDICTS_ACCESS,
    PREDICTS_FAULT
};

struct trial {
    char text[96];
    uint8_t bytes[16], length;
    uint8_t index_register; /* of a gather or a scatter, or NO_INDEX */
    enum prediction prediction;
    uint32_t mxcsr, defined_flags;
    uint64_t seed; /* of the flags, the vectors and the data */
    uint64_t general[16], masks[8];
    int64_t indices[8];
};

/* splitmix64 */
static inline uint64_t next_random(uint64_t *state)
{
    uint64_t z = *state += 0x9e3779b97f4a7c15;

    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
}

#endif
