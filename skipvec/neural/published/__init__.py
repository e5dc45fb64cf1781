"""The published GRAN, skip-thought and InferSent models: their files and their tokenisation."""
