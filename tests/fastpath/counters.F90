! Prints the instructions in an empty window of each kind: two reads, then PAPI 5's start and stop.
! Its empty region goes into PAPI's output.
program counters
  implicit none
#include "f90papi.h"
  integer :: check, set, round, events(1)
  integer(8) :: before(1), after(1)

  check = PAPI_VER_CURRENT
  set = PAPI_NULL
  events(1) = PAPI_TOT_INS
  call PAPIF_library_init(check)
  call PAPIF_create_eventset(set, check)
  call PAPIF_add_event(set, events(1), check)
  call PAPIF_start(set, check)
  call PAPIF_read(set, before, check)
  call PAPIF_read(set, after, check)
  if (check /= PAPI_OK) error stop
  print *, after(1) - before(1)
  call PAPIF_stop(set, after, check)

#ifndef WITHOUT_COUNTER_CALLS
  call PAPIF_start_counters(events, 1, check)
  call PAPIF_stop_counters(after, 1, check)
  if (check /= PAPI_OK) error stop
  print *, after(1)
#endif

#ifndef WITHOUT_REGIONS
  do round = 1, 2
    call PAPIF_hl_region_begin("empty   ", check)
    call PAPIF_hl_region_end("empty", check)
  end do
  if (check /= PAPI_OK) error stop
#endif
end program
