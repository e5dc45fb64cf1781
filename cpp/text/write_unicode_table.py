"""Build step: writes the character table that text/unicode.h declares, from this Python's `unicodedata`."""

import sys
import unicodedata
from pathlib import Path

# These mirror text/unicode.h.
SPACE, INVISIBLE, LETTER, MARK, HAN, PUNCTUATION, JOINER, INVISIBLE_JOINER = range(8)
ENDS_SENTENCE, DIGIT, COMBINES, UNSTABLE, UNSTABLE_LOWERED = 8, 16, 32, 64, 128
PAGE = 128

HAN_RANGES = [(0x3005, 0x3007), (0x3400, 0x4DBF), (0x4E00, 0x9FFF), (0xF900, 0xFAFF), (0x20000, 0x3FFFF)]
SENTENCE_ENDS = set("。｡！？؟۔।॥։።፧။។‼⁇⁈⁉\u2028\u2029")
CHARACTERS = [chr(code) for code in range(sys.maxunicode + 1)]


def composing_characters() -> set[str]:
    """Characters that NFC may merge into the one before them."""
    hangul_vowels_and_finals = {chr(code) for code in [*range(0x1161, 0x1176), *range(0x11A8, 0x11C3)]}
    pairs = (unicodedata.decomposition(c).split() for c in CHARACTERS if unicodedata.is_normalized("NFC", c))
    return hangul_vowels_and_finals | {chr(int(p[1], 16)) for p in pairs if len(p) == 2 and p[0][0] != "<"}


COMPOSING = composing_characters()


def kind(character: str, category: str) -> int:
    if character.isspace():
        return SPACE
    if character == "’":
        return JOINER
    if character in "\u00ad\u200c\u200d":
        return INVISIBLE_JOINER
    if category[0] in "LN":
        return HAN if any(first <= ord(character) <= last for first, last in HAN_RANGES) else LETTER
    return {"M": MARK, "P": PUNCTUATION, "S": PUNCTUATION}.get(category[0], INVISIBLE)


def stable(character: str) -> bool:
    """Whether NFC leaves the character alone wherever it stands, apart from reordering marks."""
    return unicodedata.is_normalized("NFC", character) and unicodedata.normalize("NFD", character)[0] not in COMPOSING


def entry(character: str) -> int:
    category = unicodedata.category(character)
    if category in ("Cn", "Co", "Cs"):
        return INVISIBLE
    lower = character.lower()
    respelt = character in "’\u00ad"
    # Capital sigma has two lower-case forms, by position.
    lowers_in_place = len(lower) == 1 and len(lower.encode()) == len(character.encode()) and character != "Σ"
    return (
        kind(character, category)
        | ENDS_SENTENCE * (character in SENTENCE_ENDS)
        | DIGIT * (category == "Nd")
        | COMBINES * (unicodedata.combining(character) != 0)
        | UNSTABLE * (respelt or not stable(character))
        | UNSTABLE_LOWERED * (respelt or not lowers_in_place or not stable(lower))
        | (ord(lower) if lowers_in_place and lower != character else 0) << 8
    )


def main() -> None:
    entries = [entry(character) for character in CHARACTERS]
    pages: dict[tuple[int, ...], int] = {}
    page_of = [pages.setdefault(tuple(entries[at : at + PAGE]), len(pages)) for at in range(0, len(entries), PAGE)]
    Path(sys.argv[1]).write_text(
        '#include "text/unicode.h"\n'
        f"const uint16_t skipvec::kUnicodePageOf[] = {{{','.join(map(str, page_of))}}};\n"
        f"const uint32_t skipvec::kUnicodePages[] = {{{','.join(str(value) for page in pages for value in page)}}};\n"
    )


if __name__ == "__main__":
    main()
