import random

import numpy as np
import pytest

from skipvec import _core


@pytest.mark.parametrize("size", [50, 9000])
def test_words_sort_by_falling_count_and_then_by_bytes(size):
    generator = random.Random(0)
    stems = ["", "a", "é", "shared-head", "shared-head-past-the-key"]
    words = {
        generator.choice(stems) + "".join(generator.choices("ab\0я", k=generator.randint(1, 9))) for _ in range(size)
    }
    counts = {word: generator.choice([0, 1, 1, 2, 2046, 2047, 2048, 1 << 40]) for word in sorted(words, key=len)}
    expected = sorted(counts, key=lambda word: (-counts[word], word.encode()))
    vocabulary = _core.Vocabulary(list(counts), np.array(list(counts.values())))
    assert vocabulary.sorted(0).words() == expected
    assert vocabulary.sorted(2, 20).words() == [word for word in expected if counts[word] > 1][:20]
    assert vocabulary.sorted(0).counts().tolist() == [counts[word] for word in expected]
