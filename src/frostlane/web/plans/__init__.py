"""Many loads onto many trucks."""
