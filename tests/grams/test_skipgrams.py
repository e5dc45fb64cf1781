import nltk
import pytest
from hypothesis import given
from hypothesis import strategies as st

from skipvec import skipgrams
from tests.reference import grams as reference

tokens = st.lists(st.sampled_from("abc"), max_size=12)


@given(tokens, st.integers(2, 5), st.integers(0, 6), st.booleans(), st.booleans())
def test_equals_nltk(words, n, k, left, right):
    padding = {"pad_left": left, "pad_right": right, "left_pad_symbol": "<s>"}
    assert list(skipgrams(words, n, k, **padding)) == list(nltk.skipgrams(words, n, k, **padding))


@given(tokens, st.integers(1, 5), st.integers(0, 6))
def test_equals_brute_force(words, n, k):
    assert list(skipgrams(iter(words), n, k)) == reference.skipgrams(words, n, k)


def test_k_is_a_total_budget():
    assert len(list(skipgrams("a b c d e", n=2, k=2))) == 9
    trigrams = list(skipgrams("a b c d e", n=3, k=2))
    assert len(trigrams) == 10
    assert {("a", "c", "e"), ("a", "b", "e")} <= set(trigrams)
    assert list(skipgrams("a a a", n=2, k=1)) == [("a", "a")] * 3
    assert len(list(skipgrams(range(5), n=2, k=10**30))) == 10


def test_text_is_tokenised_and_grams_stay_in_their_sentence():
    assert list(skipgrams("I hit. The ball", n=2, k=3)) == [("i", "hit"), ("the", "ball")]
    assert list(skipgrams("I hit.", tokenizer="whitespace")) == [("I", "hit.")]
    assert list(skipgrams("ab", tokenizer=list)) == [("a", "b")]


def test_changing_the_list_meanwhile_is_harmless():
    words = ["a", "b", "c"]
    grams = skipgrams(words, 2, 0)
    words.clear()
    assert list(grams) == [("a", "b"), ("b", "c")]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("a", 0, 1), "n must"),
        (("a", 2, -1), "k must"),
        (("a", 2.0, 1), "n must"),
        (([["a"]],), "one sentence"),
        ((b"a",), "bytes"),
    ],
)
def test_bad_arguments_fail_at_the_call(arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        skipgrams(*arguments)
