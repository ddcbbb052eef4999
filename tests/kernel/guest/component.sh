#!/usr/bin/env bash
# The component's scenarios on Linux's own perf_event.
# shellcheck source=tests/kernel/guest/guest.bash
. "$SOURCE/tests/kernel/guest/guest.bash"

scenarios=(counts remove-and-add reader-follows-its-set rebinding threads other-thread borrowed-stack
    stop-at-thread-exit exited-thread forks)
is_amd || scenarios+=(several-sets nothing-leaks init-after-shutdown) # they have Intel's codes
for name in "${scenarios[@]}"; do
    check "scenario $name" as-user "$SCENARIO" "$name"
done

finish
