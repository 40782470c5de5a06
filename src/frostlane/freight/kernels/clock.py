"""The driver's clock: the time, and the seconds driven since the last break and since the last daily rest.

Driving adds up across legs. Waiting for a window counts as a break or a rest if it is long enough; loading never does.
"""

from frostlane.freight.kernels.layout import Record, inlined, inner

Clock = tuple[int, int, int]


@inlined
def clock_leaving(stop: Record) -> Clock:
    return stop.leaves_at, stop.since_break_s + 0, stop.since_rest_s + 0


@inner
def _drive_with_rests(truck: Record, clock: Clock, seconds: int) -> Clock:
    time, since_break, since_rest = clock
    while True:
        stretch = min(seconds, truck.break_after_s - since_break, truck.rest_after_s - since_rest)
        time, since_break, since_rest = time + stretch, since_break + stretch, since_rest + stretch
        seconds -= stretch
        if seconds == 0:
            return time, since_break, since_rest
        if since_rest == truck.rest_after_s:
            time, since_break, since_rest = time + truck.rest_s, 0, 0
        else:
            time, since_break = time + truck.break_s, 0


@inlined
def drive(truck: Record, clock: Clock, seconds: int) -> Clock:
    time, since_break, since_rest = clock
    if since_break + seconds <= truck.break_after_s and since_rest + seconds <= truck.rest_after_s:
        return time + seconds, since_break + seconds, since_rest + seconds
    return _drive_with_rests(truck, clock, seconds + 0)


@inlined
def wait_until(truck: Record, clock: Clock, moment: int) -> Clock:
    time, since_break, since_rest = clock
    idle = moment - time
    rested = idle >= truck.rest_s
    return max(time, moment), 0 if rested or idle >= truck.break_s else since_break, 0 if rested else since_rest


@inlined
def visit(truck: Record, clock: Clock, driving_s: int, opens: int, service_s: int) -> tuple[int, Clock]:
    """Drive to a stop and serve it: when the service starts, and the clock on leaving."""
    start, since_break, since_rest = wait_until(truck, drive(truck, clock, driving_s), opens)
    return start, (start + service_s, since_break, since_rest)


@inner
def lateness(truck: Record, stops: Record, row: int, clock: Clock, driving_s: int) -> int:
    """The worst lateness from `row` to the end, for a truck that sets out for it at `clock`."""
    worst = 0
    for later in range(row, truck.last + 1):
        stop = stops[later]
        start, clock = visit(truck, clock, driving_s, stop.opens, stop.service_s)
        worst = max(worst, start - stop.closes)
        driving_s = stop.leg_s
    return worst
