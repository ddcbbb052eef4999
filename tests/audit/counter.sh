#!/usr/bin/env bash
# exec --counter on the virtual PMU, and the reasons that it gives for a privileged instruction.
# shellcheck source=tests/audit/audit.bash
. "$SOURCE/tests/audit/audit.bash"

cp "$BUILD/tests/audit/own-rdpmc" own || exit 99

# prints OUTPUT ECX OPTION...
prints() {
    exits 0 "$COMPARE" exec --source virtual "${@:3}" -- ./own "$2"
    [ "$(<out)" = "$1" ]
    lacks . err
}
check "an event-select value sets a counter up" prints '0 1' 0 --counter 0=0x4108D1
check "so does a name, beside another counter" prints '1 0' 3 --counter 0=L1D_LOAD_MISS --counter 3=L1D_LOAD_HIT
check "a fixed counter" prints '5 5' 0x40000000 --counter 0x40000000=instructions

# dies PATTERN ARGUMENT OPTION...
dies() {
    exits 139 "$COMPARE" exec --source virtual "${@:3}" -- ./own "$2"
    grep -E "^pmc-vpmu: .* at 0x[0-9a-f]+ in .*/own raised SIGSEGV: .*$1" err
}
check "without it rdpmc faults, and the reason names the option" dies 'exec --counter 2=EVENT' 2
check "an event's code in ECX" dies 'must name a counter, not an event' 0x4108d1 --counter 0=0x4108D1
check "rdpmc turned off" dies 'no-rdpmc' 0 --counter 0=0x4108D1 --fault no-rdpmc
check "rdmsr" dies 'only the kernel.*read /dev/cpu' rdmsr
check "wrmsr" dies 'only the kernel.*write to /dev/cpu' wrmsr

# refused PATTERN VALUE...
refused() {
    local values=("${@:2}")
    exits 2 "$COMPARE" exec --source virtual "${values[@]/#/--counter=}" -- ./own
    grep -- "$1" err
}
check "a value without a counter is refused" refused 'expected N=EVENT' 0x4108D1
check "so is a counter that is not there" refused 'has the counters 0 to 3' 4=LOADS
check "a counter given twice" refused 'given twice' 0=LOADS 0=STORES
check "an event that is not simulated" refused 'does not model' 0=r00c5
check "one that a fixed counter cannot count" refused 'count only instructions' 0x40000000=LOADS
check "and one of the kernel alone" refused 'user mode only' 0=LOADS:k

finish
