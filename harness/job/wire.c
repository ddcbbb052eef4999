/* Whole structs over a stream socket. */
#include "wire.h"

#include <errno.h>
#include <sys/socket.h>

bool wire_send(int socket, const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        const ssize_t sent = send(socket, (const char *)data + done, size - done, MSG_NOSIGNAL);

        if (sent < 0 && errno != EINTR)
            return false;
        done += sent > 0 ? (size_t)sent : 0;
    }
    return true;
}

bool wire_receive(int socket, void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        const ssize_t received = recv(socket, (char *)data + done, size - done, 0);

        if (received == 0 || (received < 0 && errno != EINTR))
            return false;
        done += received > 0 ? (size_t)received : 0;
    }
    return true;
}
