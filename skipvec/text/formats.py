"""Tells prose from tables and from files that must not be read as prose."""

import re

from skipvec.text.files import File

FORMATS = ("text", "jsonl", "csv", "tsv")
TABLE_SUFFIXES = {".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "jsonl", ".csv": "csv", ".tsv": "tsv", ".tab": "tsv"}
_MARKUP_SUFFIXES = (".html", ".htm", ".xhtml", ".xml", ".sgm", ".sgml", ".rtf")
_JSON = re.compile(r'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:')
_MARKUP = re.compile(r"\s*<(\?xml|!doctype|html|mediawiki|doc[ >])", re.IGNORECASE)
_CONTAINER = re.compile(r"PK\x03\x04|%PDF-|PAR1\x15|ARROW1\x00|.{0,257}ustar[\x00 ]", re.DOTALL)


def choose_format(file: File, head: str, stated: str | None, *, has_fields: bool) -> str:
    """One of FORMATS, for a file whose text starts with `head`; `stated` is the user's `format=`."""
    if stated == "text":
        return stated
    if _CONTAINER.match(head) and ("\0" in head or head.startswith("%PDF-")):
        raise ValueError(f"{file} is an archive or binary document, not text; extract its text first")
    if head.count("\0") * 4 > len(head):
        raise ValueError(
            f"{file}, line 1: NUL bytes, as in UTF-16 or a binary file. Name the codec with Corpus(..., encoding=) or "
            "--encoding; errors= cannot mend this"
        )
    table = stated or ("jsonl" if _JSON.match(head) else TABLE_SUFFIXES.get(file.suffix))
    if has_fields:
        return table or "csv"
    as_prose = "To read it as prose all the same, pass format='text' (--format text)"
    if table:
        raise ValueError(
            f"{file} is {table.upper()}: name the field that holds the text with Corpus(..., field=) or --field. "
            + as_prose
        )
    if file.suffix in _MARKUP_SUFFIXES or _MARKUP.match(head):
        raise ValueError(f"{file} is markup: extract its text first. {as_prose}")
    return "text"
