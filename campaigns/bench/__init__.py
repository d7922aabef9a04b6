"""The benchmark. docs/development/performance.md describes it."""
