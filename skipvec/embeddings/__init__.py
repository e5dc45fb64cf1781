"""The trainers of word vectors."""
