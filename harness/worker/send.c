/* A worker's records to the program. */
#include "send.h"

#include "job/wire.h"

#include <unistd.h>

void worker_send(const struct record *record)
{
    if (!wire_send(JOB_SOCKET, record, sizeof *record))
        _exit(1);
}

void worker_send_failure(enum record_kind kind, uint32_t item, const struct rdpmc_error *error)
{
    worker_send(&(struct record){.kind = kind, .item = item, .failure = *error});
}
