import itertools
import random
import re
import sys
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skipvec import Tokenizer
from skipvec.text.tokenizer import WHITESPACE
from tests.reference import tokenizer as reference

OPTIONS = [
    dict(zip(["lowercase", "keep_punctuation", "mask_numbers", "split_sentences"], values, strict=True))
    for values in itertools.product([True, False], repeat=4)
]
PIECES = [
    *"aAIsU19.,'’!?\"-_ \t\r\n\0éÉßİΣж你好。",
    *"٣क\u093c\u094d\u0301\u0323\u00ad\u200c\u200b\u2028\u00a0\u0085\ufe0f😀\ud800가\u11a8",
    "Mr",
    "  ",
]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Don't stop. It’s well-known!", [["don't", "stop"], ["it's", "well", "known"]]),
        ("Mr. J. Smith left the U.S. on time", [["mr", "j", "smith", "left", "the", "u.s", "on", "time"]]),
        (
            "Pi is 3.14, not 1,000. So am I. See a.com",
            [["pi", "is", "3.14", "not", "1,000"], ["so", "am", "i"], ["see", "a", "com"]],
        ),
        ("a\nb\r\nc\rd\u2028e\x0cf\x85g", [["a"], ["b"], ["c"], ["d"], ["e", "f", "g"]]),
        ("CAFE\u0301 'quoted' ΟΔΟΣ", [["café", "quoted", "οδος"]]),
        ("我爱NLP。好", [["我", "爱", "nlp"], ["好"]]),
        ("... ❤️", []),
    ],
)
def test_documented_rules(text, expected):
    assert Tokenizer().sentences(text) == expected


def test_options():
    text = 'He paid $3.50 for B52s. "No!" Go'
    assert Tokenizer(lowercase=False, mask_numbers=True)(text) == ["He", "paid", "<num>", "for", "B52s", "No", "Go"]
    assert Tokenizer(keep_punctuation=True).sentences(text)[1:] == [['"', "no", "!", '"'], ["go"]]
    assert Tokenizer(split_sentences=False).sentences("a. b\nc") == [["a", "b", "c"]]


@settings(max_examples=1500)
@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join) | st.text(), st.sampled_from(OPTIONS))
def test_equals_the_reference(text, options):
    assert Tokenizer(**options).sentences(text) == reference.sentences(text, **options)


@pytest.mark.parametrize("options", [{}, {"lowercase": False, "keep_punctuation": True, "mask_numbers": True}])
def test_every_character_of_every_script(options):
    assigned = [chr(code) for code in range(sys.maxunicode + 1) if unicodedata.category(chr(code)) not in ("Cn", "Co")]
    text = "".join(f"e{character} " for character in assigned) + "".join(assigned)
    assert Tokenizer(**options).sentences(text) == reference.sentences(text, **options)


def test_decomposed_text_gives_the_same_tokens():
    composed = [chr(code) for code in range(0x3400) if unicodedata.normalize("NFD", chr(code)) != chr(code)]
    text = " ".join(f"a{character}b" for character in [*composed, "각"])
    assert Tokenizer()(unicodedata.normalize("NFD", text)) == Tokenizer()(text)


@pytest.mark.parametrize("options", OPTIONS)
@pytest.mark.parametrize("with_spaces", [True, False])
def test_long_text_is_cut_only_where_it_changes_nothing(options, with_spaces):
    pieces = PIECES if with_spaces else [piece for piece in PIECES if not piece.isspace()]
    text = "".join(random.Random(str(options)).choices(pieces, k=40_000))
    assert Tokenizer(**options).sentences(text) == reference.sentences(text, **options)


def test_whitespace_equals_split():
    spaces = [chr(code) for code in range(0x3001) if chr(code).isspace()]
    text = "".join(random.Random(0).choices(PIECES + spaces, k=50_000))
    assert WHITESPACE.sentences(text) == [line.split() for line in re.split("[\r\n]", text) if line.split()]


def test_more_odd_spellings_than_the_cache_holds():
    assert Tokenizer()(" ".join(f"X’{number}" for number in range(300_000))) == [
        f"x'{number}" for number in range(300_000)
    ]
