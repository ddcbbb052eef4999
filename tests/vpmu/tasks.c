/* What threads, fork, exec and death do to events, descriptors and user pages. */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "guest.h"

#define KEPT_FD 50
#define CLOSED_FD 51

static _Noreturn void become(const char *name)
{
    execl(program_invocation_name, program_invocation_name, name, NULL);
    _exit(1);
}

static void counters_start_negative_and_the_page_corrects_them(void)
{
    const int fd = open_disabled(SPLIT_LOADS);
    user_page *page = map_page(fd);

    EXPECT(page->cap_user_rdpmc && page->pmc_width == 48 && page->index == 0);

    const uint32_t sequence = page->lock;
    control(fd, PERF_EVENT_IOC_ENABLE, 0);
    EXPECT(page->lock != sequence && page->lock % 2 == 0);
    EXPECT(page->index >= 1 && page->index <= 4);
    EXPECT_EQUAL(sign_extend(rdpmc(page->index - 1)), -(int64_t)(COUNTER_MASK >> 1));
    EXPECT_EQUAL(rdpmc(page->index - 1) >> 48, 0);
    split_loads(123);
    EXPECT_EQUAL(read_page(page), 123);

    const uint64_t raw = rdpmc(page->index - 1);
    control(fd, PERF_EVENT_IOC_RESET, 0);
    EXPECT_EQUAL(rdpmc(page->index - 1), raw);
    split_loads(4);
    EXPECT_EQUAL(read_page(page) & COUNTER_MASK, 4);
    control(fd, PERF_EVENT_IOC_DISABLE, 0);
    EXPECT(page->index == 0 && page->offset == 4);
    EXPECT_EQUAL(map_page(open_raw(INSTRUCTIONS, -1))->index, ECX_FIXED + 1);
}

static void a_stopped_page_has_the_final_time(void)
{
    const int fd = open_raw(SPLIT_LOADS, -1);
    user_page *page = map_page(fd);

    control(fd, PERF_EVENT_IOC_DISABLE, 0);
    EXPECT_EQUAL(page->time_running, read_event(fd).running);
}

static void rdpmc_needs_a_mapping_and_a_real_counter(void)
{
    const int fd = open_disabled(LOADS);

    EXPECT(rdpmc_faults(0));

    user_page *page = map_page(fd);
    EXPECT(!rdpmc_faults(0) && !rdpmc_faults(3) && !rdpmc_faults(ECX_FIXED + 2));
    EXPECT(rdpmc_faults(4) && rdpmc_faults(ECX_FIXED + 3) && rdpmc_faults(UINT32_MAX));
    munmap((void *)page, PAGE_BYTES);
    EXPECT(rdpmc_faults(0));
}

static void mmap_has_the_kernels_rules(void)
{
    struct perf_event_attr attr = raw_attr(LOADS);
    const int fd = open_raw(LOADS, -1);

    EXPECT_ERRNO(mmap(NULL, PAGE_BYTES, PROT_READ, MAP_PRIVATE, fd, 0), EINVAL);
    EXPECT_ERRNO(mmap(NULL, PAGE_BYTES, PROT_READ, MAP_SHARED, fd, PAGE_BYTES), EINVAL);
    EXPECT_ERRNO(mmap(NULL, 4 * PAGE_BYTES, PROT_READ, MAP_SHARED, fd, 0), EINVAL);

    user_page *page = mmap(NULL, 3 * PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    EXPECT_ERRNO(page, 0);
    EXPECT(page->index && page->data_size == 2 * PAGE_BYTES && page->data_head == 0);
    EXPECT_ERRNO(mmap(NULL, PAGE_BYTES, PROT_READ, MAP_SHARED, fd, 0), EINVAL);
    munmap((void *)page, 3 * PAGE_BYTES);
    EXPECT_EQUAL(map_page(fd)->data_size, 0);
    attr.inherit = 1;
    EXPECT_ERRNO(mmap(NULL, PAGE_BYTES, PROT_READ, MAP_SHARED, open_attr(attr, -1), 0), EINVAL);
}

/* Finds out by opening a pinned group that needs all four. */
static bool general_counters_are_free(void)
{
    struct perf_event_attr attr = raw_attr(LOADS);
    struct reading reading;
    int fds[4];

    attr.pinned = attr.disabled = 1;
    fds[0] = open_attr(attr, -1);
    for (int i = 1; i < 4; i++)
        fds[i] = open_raw(LOADS, fds[0]);
    control(fds[0], PERF_EVENT_IOC_ENABLE, 0);

    const bool runs = read(fds[0], &reading, sizeof reading) > 0;
    for (int i = 0; i < 4; i++)
        close(fds[i]);
    return runs;
}

static int open_pinned(uint64_t config)
{
    struct perf_event_attr attr = raw_attr(config);

    attr.pinned = 1;
    return open_attr(attr, -1);
}

static void an_event_lives_until_its_last_descriptor_and_mapping_go(void)
{
    const int fd = open_pinned(SPLIT_LOADS), copy = dup(fd);
    user_page *page = map_page(fd);
    char path[32], target[64] = "";

    snprintf(path, sizeof path, "/proc/self/fd/%d", copy);
    EXPECT(readlink(path, target, sizeof target - 1) > 0);
    EXPECT(!strcmp(target, "anon_inode:[perf_event]"));
    close(fd);
    control(copy, PERF_EVENT_IOC_RESET, 0);
    split_loads(6);
    EXPECT_EQUAL(read_event(copy).count, 6);
    close(copy);
    EXPECT(page->index && !general_counters_are_free());
    munmap((void *)page, PAGE_BYTES);
    EXPECT(general_counters_are_free());
}

static void a_child_has_the_descriptor_but_not_the_mapping(void)
{
    const int fd = open_disabled(SPLIT_LOADS);
    void *page = (void *)map_page(fd);

    control(fd, PERF_EVENT_IOC_ENABLE, 0);
    split_loads(5);
    control(fd, PERF_EVENT_IOC_DISABLE, 0);

    int child = fork();
    if (!child) {
        EXPECT_EQUAL(read_event(fd).count, 5);
        EXPECT(!rdpmc_faults(0));
        EXPECT(mmap(page, PAGE_BYTES, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE,
                    -1, 0) == page);
        _exit(0);
    }
    EXPECT_EQUAL(wait_for(child), 0);
    child = fork();
    if (!child)
        _exit((int)((user_page *)page)->index);
    EXPECT_EQUAL(WTERMSIG(wait_for(child)), SIGSEGV);
}

static void after_exec(void)
{
    EXPECT_ERRNO(fcntl(CLOSED_FD, F_GETFD), EBADF);
    EXPECT(rdpmc_faults(0));

    const uint64_t before = read_event(KEPT_FD).count;
    split_loads(8);
    EXPECT(before >= 1000000);
    EXPECT_EQUAL(read_event(KEPT_FD).count - before, 8);
    close(KEPT_FD);
    EXPECT(general_counters_are_free());
}

static void descriptors_survive_exec_unless_marked(void)
{
    struct perf_event_attr attr = raw_attr(LOADS);
    const int kept = open_pinned(SPLIT_LOADS);

    attr.pinned = 1;

    const int closed = try_open(&attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
    EXPECT_EQUAL(fcntl(closed, F_GETFD), FD_CLOEXEC);
    EXPECT_EQUAL(dup2(kept, KEPT_FD), KEPT_FD);
    EXPECT_EQUAL(dup3(closed, CLOSED_FD, O_CLOEXEC), CLOSED_FD);
    close(kept);
    map_page(closed);
    split_loads(1000000);
    become("after_exec");
}

static void *thread_of_100(void *unused)
{
    split_loads(100);
    return unused;
}

static void run_thread(void *(*function)(void *))
{
    pthread_t thread;

    EXPECT_EQUAL(pthread_create(&thread, NULL, function, NULL), 0);
    EXPECT_EQUAL(pthread_join(thread, NULL), 0);
}

static void *thread_with_own_event(void *unused)
{
    user_page *page = map_page(open_raw(SPLIT_LOADS, -1));

    /* Long enough for Valgrind to switch threads many times. */
    for (int64_t i = 1; i <= 10; i++) {
        split_loads(300000);
        EXPECT_EQUAL(read_page(page), i * 300000);
    }
    return unused;
}

static void counts_are_per_thread(void)
{
    pthread_t threads[3];

    for (int i = 0; i < 3; i++)
        EXPECT_EQUAL(pthread_create(&threads[i], NULL, thread_with_own_event, NULL), 0);
    thread_with_own_event(NULL);
    for (int i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);
}

static void *idle_thread(void *unused)
{
    return unused;
}

static void inherit_adds_threads_children_and_grandchildren(void)
{
    struct perf_event_attr attr = raw_attr(SPLIT_LOADS);

    /* The first thread sets things up in libc, with loads of every alignment. */
    run_thread(thread_of_100);
    attr.inherit = 1;

    const int inherited = open_attr(attr, -1), own = open_raw(SPLIT_LOADS, -1);
    split_loads(1);
    run_thread(idle_thread);

    /* Some versions of libc make one such load in every thread. */
    const uint64_t by_libc = read_event(inherited).count - read_event(own).count;
    EXPECT(by_libc <= 1);
    run_thread(thread_of_100);

    const int child = fork();
    if (!child) {
        const int grandchild = fork();

        split_loads(grandchild ? 1000 : 10000);
        _exit(grandchild ? wait_for(grandchild) : 0);
    }
    EXPECT_EQUAL(wait_for(child), 0);
    EXPECT_EQUAL(read_event(inherited).count - read_event(own).count,
                 2 * by_libc + 100 + 1000 + 10000);
}

static void a_million_split_loads(void)
{
    split_loads(1000000);
}

/* The child runs `first` once the event is open. */
static int open_on_child(struct perf_event_attr attr, void (*first)(void), int *child)
{
    int go[2];
    char byte = 0;

    EXPECT_ERRNO(pipe(go), 0);
    *child = fork();
    if (!*child) {
        EXPECT_EQUAL(read(go[0], &byte, 1), 1);
        first();
        _exit(0);
    }

    const int fd = try_open(&attr, *child, -1, -1, 0);
    EXPECT_ERRNO(fd, 0);
    EXPECT_EQUAL(write(go[1], &byte, 1), 1);
    return fd;
}

static void work_then_exec(void)
{
    split_loads(1000000);
    become("a_million_split_loads");
}

static void enable_on_exec_starts_with_the_new_program(void)
{
    struct perf_event_attr attr = raw_attr(SPLIT_LOADS);
    int child;

    attr.disabled = attr.enable_on_exec = 1;

    const int fd = open_on_child(attr, work_then_exec, &child);
    EXPECT_EQUAL(wait_for(child), 0);
    /* The dynamic linker's string functions add a few. */
    EXPECT_EQUAL(read_event(fd).count / 10000, 100);
}

static void work_then_die(void)
{
    split_loads(42);
    raise(SIGSTOP);
}

static void a_killed_task_keeps_its_count(void)
{
    int child, status;
    const int fd = open_on_child(raw_attr(SPLIT_LOADS), work_then_die, &child);

    EXPECT_EQUAL(waitpid(child, &status, WUNTRACED), child);
    kill(child, SIGKILL);
    EXPECT_EQUAL(WTERMSIG(wait_for(child)), SIGKILL);
    EXPECT_EQUAL(read_event(fd).count, 42);

    struct perf_event_attr attr = raw_attr(LOADS);
    EXPECT_ERRNO(try_open(&attr, child, -1, -1, 0), ESRCH);
}

static void closed_events_free_their_slots(void)
{
    /* More than the machine holds at once. */
    for (int i = 0; i < 10000; i++)
        close(open_raw(LOADS, -1));
}

const struct guest_case guest_cases[] = {
    CASE(counters_start_negative_and_the_page_corrects_them, ""),
    CASE(a_stopped_page_has_the_final_time, ""),
    CASE(rdpmc_needs_a_mapping_and_a_real_counter, ""),
    CASE(mmap_has_the_kernels_rules, ""),
    CASE(an_event_lives_until_its_last_descriptor_and_mapping_go, ""),
    CASE(a_child_has_the_descriptor_but_not_the_mapping, ""),
    CASE(descriptors_survive_exec_unless_marked, ""),
    CASE(counts_are_per_thread, ""),
    CASE(inherit_adds_threads_children_and_grandchildren, ""),
    CASE(enable_on_exec_starts_with_the_new_program, ""),
    CASE(a_killed_task_keeps_its_count, ""),
    CASE(closed_events_free_their_slots, ""),
    CASE(after_exec, NULL),
    CASE(a_million_split_loads, NULL),
    {0},
};
