! A high-level region and, with an argument, a low-level one. Each loads 1,000 volatile numbers.
program nested
    implicit none
#include "f90papi.h"
    integer, volatile :: cells(1000) = 1
    integer :: check, round, total, set
    integer(8) :: counts(1)
    character(len=20) :: name = 'from fortran'

    total = 0
    if (command_argument_count() == 0) then
        do round = 1, 5
            call PAPIF_hl_region_begin(name, check)
            call add_up()
            call PAPIF_hl_region_end(name, check)
        end do
    else
        check = PAPI_VER_CURRENT
        set = PAPI_NULL
        call PAPIF_library_init(check)
        call PAPIF_create_eventset(set, check)
        call PAPIF_add_event(set, PAPI_LD_INS, check)
        call PAPIF_start(set, check) ! mark: start
        call add_up()
        call PAPIF_stop(set, counts, check) ! mark: stop
        print *, counts(1)
    end if
    if (check /= PAPI_OK .or. total == 0) stop 1
contains
    subroutine add_up()
        integer :: i, part
        part = 0
        do i = 1, 1000
            part = part + cells(i)
        end do
        total = total + part
    end subroutine
end program
