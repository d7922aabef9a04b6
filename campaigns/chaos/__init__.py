"""Door commands under faults. docs/development/reliability.md describes the campaign."""
