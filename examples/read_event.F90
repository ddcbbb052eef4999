! Counts the loads of a loop with PAPIF_read on the rdpmc component.
!     eval "$(./compare env)"
!     gfortran -O2 examples/read_event.F90 $(pkg-config --cflags --libs papi-rdpmc)
!     ./compare exec -- ./a.out
program read_event
    use, intrinsic :: iso_fortran_env, only: error_unit, int64
    implicit none
#include "f90papi.h"
    integer, volatile, save :: array(100000) = 0
    integer(int64) :: before(1), after(1)
    integer :: set, status, total, i

    status = PAPI_VER_CURRENT
    call PAPIF_library_init(status)
    if (status /= PAPI_VER_CURRENT) error stop "cannot start PAPI"
    set = PAPI_NULL
    call PAPIF_create_eventset(set, status)
    if (status == PAPI_OK) call PAPIF_add_named_event(set, "rdpmc:::LOADS", status)
    if (status == PAPI_OK) call PAPIF_start(set, status)
    if (status == PAPI_OK) call PAPIF_read(set, before, status)
    total = 0
    do i = 1, size(array)
        total = total + array(i)
    end do
    if (status == PAPI_OK) call PAPIF_read(set, after, status)
    if (status /= PAPI_OK) then
        write (error_unit, "(a)") "cannot count; PAPI_VERBOSE=1 prints the cause"
        stop 1
    end if
    print "(i0, a, i0)", after(1) - before(1), &
        " loads: 100000 by the loop, the rest by PAPIF_read; sum ", total
end program read_event
