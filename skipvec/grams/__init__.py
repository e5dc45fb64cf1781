"""Skip-grams and their statistics."""
