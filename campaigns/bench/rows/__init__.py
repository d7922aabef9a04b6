"""Each function here that is marked `@row` adds to the benchmark's table."""
