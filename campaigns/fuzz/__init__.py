"""libFuzzer on each parser. docs/development/reliability.md describes the campaign."""
