"""Skip-grams and coverage by brute force."""

from itertools import combinations


def skipgrams(tokens, n, k):
    return [
        (tokens[first], *(tokens[at] for at in rest))
        for first in range(len(tokens))
        for rest in combinations(range(first + 1, min(len(tokens), first + n + k)), n - 1)
    ]


def coverage(train, test, n, k):
    """(covered, total, covered types, total types) for lists of sentences."""
    seen = {gram for sentence in train for gram in skipgrams(sentence, n, k)}
    grams = [gram for sentence in test for gram in skipgrams(sentence, n, 0)]
    return sum(gram in seen for gram in grams), len(grams), len(seen & set(grams)), len(set(grams))
