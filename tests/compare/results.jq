# Helpers for result documents; tests include this with `include "results";`.
def rows($method; $kernel; $event):
  [.results[] | select((.method | test("^(" + $method + ")$")) and (.kernel | test("^(" + $kernel + ")$"))
                       and (.event | test("^(" + $event + ")$")))]
  | if length == 0 then error("no row for \($method), \($kernel), \($event)") else . end;
def row($method; $kernel; $event): rows($method; $kernel; $event)[0];
def ok: .status == "ok";
def unavailable: .status == "unavailable" and (.reason | length > 0) and .m0 == null and .two_copies == null;
def all_ok: (.results | length > 0) and all(.results[]; ok);

# All that a real kernel allows on hot-loads: loads and instructions within 2%, and cache events within 16 of 0.
def nearly_right: ok and (.error_two_copies | fabs) <= (if .reference == 0 then 16 else .reference / 50 end);
# The simulation is exact. The region APIs that allocate do so at a new address in each call, which moves
# some of their samples by a set, and with them perhaps m1 or m2. The median repetition must still be exact.
def median_difference: [.raw.m1, .raw.m2] | transpose | map(.[1] - .[0]) | sort | .[length / 2 | floor];
def right: nearly_right and (.error_two_copies == 0 or ((.method | IN("papi-hl", "papi-hl-rdpmc", "likwid"))
  and median_difference == .reference and .error_two_copies == .m2 - .m1 - .reference));
