"""Loops that apply the engine's kernels to a block."""
