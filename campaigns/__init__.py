"""Long runs against the release build: benchmark, chaos, fuzzing and soak."""
