"""Word vectors apart from how they were trained."""
