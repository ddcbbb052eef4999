/* Whole structs over a stream socket. */
#ifndef WIRE_H
#define WIRE_H

#include <stdbool.h>
#include <stddef.h>

/* Each is false if the other side has gone. */
bool wire_send(int socket, const void *data, size_t size);
bool wire_receive(int socket, void *data, size_t size);

#endif
