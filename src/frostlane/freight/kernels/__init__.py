"""The route rule, compiled. These modules import only each other, so that edits elsewhere leave their cache valid."""
