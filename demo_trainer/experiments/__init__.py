"""The papers' sweeps, our own comparisons, and benchmarks."""
