"""The sample market, installed only under the demo command."""
