"""The exchange under a large synthetic market. It measures speed, and says nothing about quality."""
