"""Counts instructions through ctypes, and tells whether PAPI itself started the set.

Usage: reads.py LIBPAPI
"""
import ctypes
import sys

PAPI_NULL, PAPI_RUNNING = -1, 2

papi = ctypes.CDLL(sys.argv[1])
events, state, count = ctypes.c_int(PAPI_NULL), ctypes.c_int(), ctypes.c_longlong()
versions = [major << 24 | minor << 16 for major in (7, 6, 5) for minor in range(8)]

assert any(papi.PAPI_library_init(version) == version for version in versions)
assert papi.PAPI_create_eventset(ctypes.byref(events)) == 0
assert papi.PAPI_add_named_event(events, b"PAPI_TOT_INS") == 0
assert papi.PAPI_start(events) == 0
assert papi.PAPI_read(events, ctypes.byref(count)) == 0

# The dlsym of libc gives PAPI's own function, whatever stands in front of it.
libc = ctypes.CDLL(None)
libc.dlvsym.restype = ctypes.c_void_p
dlsym = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_void_p, ctypes.c_char_p)(
    libc.dlvsym(ctypes.c_void_p(ctypes.CDLL("libc.so.6")._handle), b"dlsym", b"GLIBC_2.2.5")
    or libc.dlvsym(ctypes.c_void_p(ctypes.CDLL("libdl.so.2")._handle), b"dlsym", b"GLIBC_2.2.5"))
own_state = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_int, ctypes.c_void_p)(dlsym(papi._handle, b"PAPI_state"))
assert own_state(events, ctypes.byref(state)) == 0
assert papi.PAPI_stop(events, None) == 0
print('{"count": %d, "started_by_papi": %s}' % (count.value, str(state.value == PAPI_RUNNING).lower()))
