"""Made-up text with a known structure."""

import numpy as np


def topic_sentences(count=1000, length=8, topics=5, words=10, seed=0, strays=0.0):
    """Each sentence draws from one topic, but for a share of strays. The word "c3" is word 3 of topic "c"."""
    generator = np.random.default_rng(seed)
    return [
        [
            f"{chr(97 + (generator.integers(topics) if generator.random() < strays else number % topics))}{word}"
            for word in generator.integers(words, size=length)
        ]
        for number in range(count)
    ]


def topic_purity(vectors, top=5):
    """The share of neighbours that are of their word's topic."""
    found = vectors.most_similar(list(vectors.words), top)
    return np.mean(
        [other[0] == word[0] for word, pairs in zip(vectors.words, found, strict=True) for other, _ in pairs]
    )


def zipf_sentences(count, longest, words, seed=0):
    generator = np.random.default_rng(seed)
    return [
        [f"w{rank % words}" for rank in generator.zipf(1.3, size)]
        for size in generator.integers(longest + 1, size=count)
    ]
