"""The search, compiled. These modules import only other kernels, so that edits elsewhere leave their cache valid."""
