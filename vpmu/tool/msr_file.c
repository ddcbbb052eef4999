/* The file position is the register's address; a register that faults is EIO. */
#include "msr_file.h"

#include "bank.h"
#include "blame.h"

static int64_t read_register(struct task *caller, const struct descriptor *device, uint64_t buffer)
{
    const struct model *counted;
    uint64_t value;

    if (!bank_read(caller, device->cpu, device->msr, &value, &counted))
        return -EIO;
    if (model_is_instructions(counted))
        blame_observe(caller);
    return guest_write(buffer, &value, sizeof value) ? 0 : -EFAULT;
}

static int64_t write_register(struct task *caller, const struct descriptor *device, uint64_t buffer)
{
    uint64_t value;

    if (!guest_read(&value, buffer, sizeof value))
        return -EFAULT;
    return bank_write(caller, device->cpu, device->msr, value) ? 0 : -EIO;
}

int64_t msr_transfer(struct task *caller, int fd, const struct descriptor *device, uint64_t buffer,
                     uint64_t bytes, bool writing)
{
    const int64_t mode = HOST_CALL(fcntl, fd, VKI_F_GETFL) & VKI_O_ACCMODE;

    if (mode == (writing ? VKI_O_RDONLY : VKI_O_WRONLY))
        return -EBADF;
    if (bytes % sizeof(uint64_t))
        return -EINVAL;
    for (uint64_t done = 0; done < bytes; done += sizeof(uint64_t)) {
        const int64_t error =
            (writing ? write_register : read_register)(caller, device, buffer + done);

        if (error)
            return done ? (int64_t)done : error;
    }
    return (int64_t)bytes;
}

int64_t msr_seek(int fd, const struct descriptor *device, int64_t offset, uint32_t whence)
{
    if (whence == VKI_SEEK_CUR)
        offset += device->msr;
    if (whence > VKI_SEEK_CUR || offset < 0)
        return -EINVAL;
    descriptor_seek_msr(fd, device->cpu, (uint32_t)offset);
    return offset;
}
