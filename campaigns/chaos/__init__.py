"""Door commands under faults. docs/reliability.md describes the campaign."""
