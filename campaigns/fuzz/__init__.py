"""libFuzzer on each parser. docs/reliability.md describes the campaign."""
