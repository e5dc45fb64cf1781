"""The rules of docs/text.md, one character at a time."""

import re
import unicodedata

TITLES = [
    "mr",
    "mrs",
    "ms",
    "dr",
    "prof",
    "st",
    "jr",
    "sr",
    "gen",
    "gov",
    "sen",
    "rep",
    "rev",
    "lt",
    "sgt",
    "capt",
    "col",
    "mt",
    "vs",
    "cf",
]
STOPS = ".!?。｡！？؟۔।॥։።፧။។‼⁇⁈⁉\u2028\u2029"
HAN = "[\u3005-\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003ffff]"


def classes(text):
    """For each character: (w)ord, (h)an, (p)unctuation, upper case if it extends the one before, or a space."""
    result = []
    for character in text:
        category = unicodedata.category(character)[0]
        if category in "LN":
            result.append("h" if re.match(HAN, character) else "w")
        elif category == "M":
            result.append(result[-1].upper() if result else " ")
        else:
            result.append("p" if category in "PS" else " ")
    return "".join(result)


def joins(text, kinds, at):
    def in_word(i):
        return kinds[i] in "wW"

    around = text[at - 1 : at + 2]
    if text[at] in "'’\u00ad\u200c\u200d":
        return in_word(at - 1) and kinds[at + 1] == "w"
    if re.fullmatch(r"[a-zA-Z]\.[a-zA-Z]", around):
        return not in_word(at - 2) and not in_word(at + 2)
    return bool(re.fullmatch("[0-9][.,][0-9]", around))


def spell(token, lowercase, mask_numbers):
    if mask_numbers and all(part.isdecimal() for part in re.split("[.,]", token)):
        return "<num>"
    token = token.replace("’", "'").replace("\u00ad", "")
    return unicodedata.normalize("NFC", token.lower() if lowercase else token)


def is_abbreviation(word):
    return bool(re.fullmatch(r"[A-HJ-Z]|.*\.[a-zA-Z]", word)) or (word.isascii() and word.lower() in TITLES)


def sentences(text, lowercase=True, keep_punctuation=False, mask_numbers=False, split_sentences=True):
    text = f"  {text}  "
    plain = classes(text)
    kinds = "".join("w" if joins(text, plain, at) else kind for at, kind in enumerate(plain[:-2])) + "  "
    result = [[]]
    word = ""
    stopped = False
    for match in re.finditer("[wW]+|hH*|pP*| ", kinds):
        piece, kind, start = text[match.start() : match.end()], match[0][0], match.start()
        if stopped and kind != "p":
            result.append([])
            stopped = False
        if kind in "wh" or (kind == "p" and keep_punctuation):
            result[-1].append(spell(piece, lowercase, mask_numbers))
        if split_sentences and piece[0] in STOPS + "\r\n":
            if kind == " ":
                result.append([])
            elif piece[0] != "." or not (plain[start + 1] == "w" or is_abbreviation(word)):
                stopped = True
        word = piece if kind == "w" else ""
    return [sentence for sentence in result if sentence]
