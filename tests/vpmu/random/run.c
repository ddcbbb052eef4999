/* run ymm|zmm: runs each trial of its input on those registers, and prints a line: the instruction,
 * the decoder's prediction, and either the signal or hashes of all that it could have changed. */
#include <err.h>
#include <inttypes.h>
#include <setjmp.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

#include "trial.h"

#define X87_MASKS 0x3f
#define WORDS(array) (sizeof(array) / sizeof(uint64_t))

uint64_t vectors[32][8], masks[8], general[16], flags, own_stack;
uint32_t mxcsr, has_zmm;
/* As fnsave writes it. */
struct {
    uint32_t control, status, tags, last_instruction[4];
    uint8_t stack[8][10];
} x87;
const uint64_t code_address = CODE_ADDRESS;

void enter(void);
void leave(void);

#define YMMS "0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15"
#define ZMMS YMMS ",16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31"
#define GENERALS "rax,rcx,rdx,rbx,rsp,rbp,rsi,rdi,r8,r9,r10,r11,r12,r13,r14,r15"
#define EACH(list, line) ".set i, 0\n.irp r," list "\n" line "\n.set i, i + 1\n.endr\n"
/* clang-format off */
__asm__(".pushsection .text\n"
        "enter:\n"
        EACH("rbx,rbp,r12,r13,r14,r15", "push %\\r")
        "mov %rsp, own_stack(%rip); ldmxcsr mxcsr(%rip); frstor x87(%rip)\n"
        EACH(YMMS, "vmovdqu vectors + 64 * i(%rip), %ymm\\r")
        "cmpl $0, has_zmm(%rip); je 1f\n"
        EACH(ZMMS, "vmovdqu64 vectors + 64 * i(%rip), %zmm\\r")
        EACH("0,1,2,3,4,5,6,7", "kmovq masks + 8 * i(%rip), %k\\r")
        "1: pushq flags(%rip); popfq\n"
        EACH(GENERALS, "mov general + 8 * i(%rip), %\\r")
        "jmp *code_address(%rip)\n"
        "leave:\n"
        EACH(GENERALS, "mov %\\r, general + 8 * i(%rip)")
        "mov own_stack(%rip), %rsp; pushfq; popq flags(%rip)\n"
        EACH(YMMS, "vmovdqu %ymm\\r, vectors + 64 * i(%rip)")
        "cmpl $0, has_zmm(%rip); je 1f\n"
        EACH(ZMMS, "vmovdqu64 %zmm\\r, vectors + 64 * i(%rip)")
        EACH("0,1,2,3,4,5,6,7", "kmovq %k\\r, masks + 8 * i(%rip)")
        "1: fnsave x87(%rip); stmxcsr mxcsr(%rip); push $0x1f80; ldmxcsr (%rsp); pop %rax; vzeroupper\n"
        EACH("r15,r14,r13,r12,rbp,rbx", "pop %\\r")
        "ret\n"
        ".popsection\n");
/* clang-format on */

static sigjmp_buf after_signal;
static siginfo_t caught;
static uint64_t caught_at;

static void on_signal(int number, siginfo_t *information, void *context)
{
    caught = *information;
    caught_at = ((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
    siglongjmp(after_signal, number);
}

/* Random bits are seldom an ordinary number, and hardly ever a special one. */
static void fill(uint64_t *words, size_t count, uint64_t *seed)
{
    static const uint64_t kinds[][2] = {
        {UINT64_MAX, 0},
        {UINT64_MAX, 0},
        {0x807fffffffffffff, 0x4000000000000000}, /* an ordinary double */
        {0x83ffffff83ffffff, 0x4000000040000000}, /* two ordinary floats */
        {0x800fffff807fffff, 0},                  /* denormal */
        {0x8008000080400000, 0x7ff000007f800000}, /* infinite, or NaN */
        {0x8000000080000000, 0},
        {0x1f, 0},
    };

    for (size_t i = 0; i < count; i++) {
        const uint64_t bits = next_random(seed), *kind = kinds[bits % 251 % 8];

        words[i] = (bits & kind[0]) | kind[1];
    }
}

static uint32_t hash(const uint64_t *words, size_t count)
{
    uint64_t sum = 0;

    for (size_t i = 0; i < count; i++) {
        sum = (sum ^ words[i]) * 0x9e3779b97f4a7c15;
        sum ^= sum >> 32;
    }
    return sum;
}

/* In one trial of eight, some exceptions are unmasked, and so may be pending. */
static void fill_x87(uint64_t *seed)
{
    static const uint16_t exponents[] = {0x3fff, 0xbfff, 0x4005, 0xc01f, 0x3ff0, 0, 0x7fff, 0x7ffe};
    const uint64_t bits = next_random(seed);

    memset(&x87, 0, sizeof x87);
    x87.control = (uint16_t)bits | (bits >> 61 ? X87_MASKS : 0);
    x87.status = (uint16_t)(bits >> 16);
    x87.tags = (uint16_t)(bits >> 32); /* a quarter of the registers are empty */
    for (size_t i = 0; i < 8; i++) {
        const uint64_t kind = next_random(seed);
        const uint64_t mantissa = next_random(seed) << kind % 64 | (uint64_t)(kind % 17 != 0) << 63;

        memcpy(mempcpy(x87.stack[i], &mantissa, sizeof mantissa), &exponents[kind >> 61], 2);
    }
}

/* On the virtual PMU, the last instruction's address is that of a copy. */
static uint32_t hash_x87(void)
{
    uint64_t words[(sizeof x87 + 7) / 8] = {0};

    memset(x87.last_instruction, 0, sizeof x87.last_instruction);
    memcpy(words, &x87, sizeof x87);
    return hash(words, WORDS(words));
}

static void prepare(const struct trial *trial)
{
    const uint8_t jump[] = {0xff, 0x25, 0, 0, 0, 0}; /* through the word that follows */
    uint64_t seed = trial->seed, target = (uint64_t)leave;

    memcpy(mempcpy(mempcpy((void *)CODE_ADDRESS, trial->bytes, trial->length), jump, sizeof jump),
           &target, sizeof target);
    memcpy(general, trial->general, sizeof general);
    memcpy(masks, trial->masks, sizeof masks);
    mxcsr = trial->mxcsr;
    flags = next_random(&seed) & ARITHMETIC_FLAGS;
    fill((uint64_t *)vectors, WORDS(vectors), &seed);
    fill((uint64_t *)DATA_ADDRESS, DATA_BYTES / sizeof(uint64_t), &seed);
    fill_x87(&seed);
    if (trial->index_register != NO_INDEX)
        memcpy(vectors[trial->index_register], trial->indices, sizeof trial->indices);
}

static void run(const struct trial *trial)
{
    static const char *const predictions[] = {"-", "inside", "outside"};

    prepare(trial);
    printf("%s\t%s\t", trial->text, predictions[trial->prediction]);
    if (!sigsetjmp(after_signal, 0)) {
        enter();
        printf("ran\tgeneral %08x vectors %08x masks %08x flags %03" PRIx64 " mxcsr %04x x87 %08x",
               hash(general, WORDS(general)), hash((uint64_t *)vectors, WORDS(vectors)),
               hash(masks, WORDS(masks)), flags & trial->defined_flags, mxcsr, hash_x87());
    } else if (caught.si_signo == SIGILL) {
        printf("illegal\tat %" PRIx64, caught_at);
    } else {
        printf("%s\tsignal %d code %d address %p at %" PRIx64,
               caught.si_signo == SIGSEGV && caught.si_code == SEGV_ACCERR ? "faulted" : "trapped",
               caught.si_signo, caught.si_code, caught.si_addr, caught_at);
    }
    printf(" data %08x\n", hash((uint64_t *)DATA_ADDRESS, DATA_BYTES / sizeof(uint64_t)));
}

int main(int argc, char **argv)
{
    static char stack[1 << 16];
    const struct sigaction action = {.sa_sigaction = on_signal,
                                     .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER};
    struct trial trial;

    has_zmm = argc > 1 && !strcmp(argv[1], "zmm");
    if (mmap((void *)CODE_ADDRESS, 2 * (DATA_ADDRESS - CODE_ADDRESS), PROT_NONE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == MAP_FAILED ||
        mprotect((void *)CODE_ADDRESS, DATA_BYTES, PROT_READ | PROT_WRITE | PROT_EXEC) ||
        mprotect((void *)DATA_ADDRESS, DATA_BYTES, PROT_READ | PROT_WRITE) ||
        sigaltstack(&(stack_t){stack, 0, sizeof stack}, NULL) ||
        sigaction(SIGSEGV, &action, NULL) || sigaction(SIGBUS, &action, NULL) ||
        sigaction(SIGILL, &action, NULL) || sigaction(SIGFPE, &action, NULL))
        err(EXIT_FAILURE, "cannot set up");
    while (fread(&trial, sizeof trial, 1, stdin))
        run(&trial);
    return EXIT_SUCCESS;
}
