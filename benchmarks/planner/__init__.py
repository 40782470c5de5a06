"""The planner beside pyvroom, PyVRP and OR-Tools: `python -m benchmarks.planner --help`."""
