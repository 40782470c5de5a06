"""What the engine's commands share: their options, and turning those into ratings and models."""
