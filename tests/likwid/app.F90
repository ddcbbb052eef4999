! LIKWID's markers from Fortran. It prints the calls and the first event of a region of 300,000 rounds,
! whose name is padded at its stop.
program app
    use likwid
    implicit none
    character(len=20) :: padded = 'kept'
    integer :: events = 8, calls, round
    real(8) :: counts(8), seconds

    call likwid_markerInit()
    call likwid_markerThreadInit()
    call likwid_markerRegisterRegion('kept')
    do round = 1, 4
        call likwid_markerStartRegion('kept')
        call work()
        call likwid_markerStopRegion(padded)
        if (round == 1) call likwid_markerResetRegion('kept')
    end do
    call likwid_markerGetRegion('kept', events, counts, seconds, calls)
    print '(i0, 1x, i0)', calls, int(counts(1))
    call likwid_markerClose()
contains
    subroutine work()
        integer, volatile :: i

        i = 0
        do while (i < 100000)
            i = i + 1
        end do
    end subroutine
end program
