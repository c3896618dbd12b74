"""Keeping users' text inert in each kind of output. Jinja sees to HTML, matplotlib to SVG."""

import re
import unicodedata
from functools import lru_cache
from typing import TYPE_CHECKING

from benchsuite.core.errors import visible

if TYPE_CHECKING:
    from pandas import DataFrame

_FORMULA = re.compile(r"\s*[=+\-@]|['\t\r\n]")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
_LATEX = {
    **{character: "\\" + character for character in "&%$#_{}"},
    **{character: f"{{{character}}}" for character in "[]*"},  # `\\` would take them as options
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "'": r"\textquotesingle{}",
    "`": r"\textasciigrave{}",
    "±": r"$\pm$",
    "†": r"\dag{}",
    "‡": r"\ddag{}",
    "…": r"\ldots{}",
    "≤": r"$\leq$",
    "≥": r"$\geq$",
}
_GREEK = """alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi o pi rho
varsigma sigma tau upsilon phi chi psi omega"""
_LATEX |= {chr(0x3B1 + i): rf"$\{name}$" for i, name in enumerate(_GREEK.split()) if name != "o"}
_ACCENTED_LATIN = re.compile("[A-Za-z][\u0300-\u0303\u0308\u030a\u030c\u0327]|[ßæÆøØłŁ]")


def spreadsheet(text: str) -> str:
    """Put `'` before what could be a formula. Dropping one leading `'` always undoes it."""
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def csv_text(frame: "DataFrame", *, header: bool = True, n_blank_columns: int = 0) -> str:
    """Write a table as CSV, without its index, in which no text can be taken for a formula.

    `n_blank_columns` empty cells end each line, at no cost.
    """
    import pyarrow as pa
    import pyarrow.compute as pc
    from pandas.api.types import is_numeric_dtype

    inert = frame.copy(deep=False)
    for place, (_, column) in enumerate(frame.items()):
        if column.dtype == float:  # which Arrow writes just as exactly, in a fifth of the time
            digits = pc.replace_substring_regex(pa.array(column).cast("str"), r"^-?\d+$", r"\0.0")
            inert.isetitem(place, digits.to_numpy(zero_copy_only=False))
        elif not is_numeric_dtype(column):
            texts = (value for value in column.unique() if isinstance(value, str))
            if changes := {text: safe for text in texts if (safe := spreadsheet(text)) != text}:
                inert.isetitem(place, [changes.get(value, value) for value in column])
    names = [spreadsheet(str(name)) for name in frame.columns]
    ending = "," * n_blank_columns + "\r\n"
    return str(inert.to_csv(index=False, header=header and names, lineterminator=ending))


def gmt(text: str) -> str:
    """Percent-encode separators and the start of a formula, since GMT has no quoting."""
    special = r"""[%\x00-\x1f\x7f\x85\u2028\u2029]|^[=+\-@" ]"""
    return re.sub(special, lambda match: "".join(f"%{b:02X}" for b in match[0].encode()), text)


def markdown(text: str) -> str:
    """Put a backslash before whatever Markdown would take for markup."""
    # An underscore inside a word starts no emphasis, and parameter names are full of them.
    return re.sub(r"[\\`*\[\]<>|~&$#@:]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", visible(text))


@lru_cache(maxsize=2**14)
def latex(text: str) -> str:
    """Write text so that any LaTeX engine prints it as it is, with no package."""
    escaped = "".join(map(_latex_character, visible(text)))
    return re.sub(r"([-,])(?=\1)", r"\1{}", escaped)  # no ligatures


def _latex_character(character: str) -> str:
    if character in _LATEX:
        return _LATEX[character]
    if character.isascii() or _ACCENTED_LATIN.fullmatch(unicodedata.normalize("NFD", character)):
        return character
    # XeLaTeX and LuaLaTeX can set any letter. pdfLaTeX would stop, so it gets the letter's number.
    return rf"\ifdefined\Umathchar {character}\else(U+{ord(character):04X})\fi{{}}"


def slug(name: str) -> str:
    """Reduce a name to what is safe in a file name on any system."""
    return re.sub(r"[^A-Za-z0-9+]+", "-", name)[:100].strip("-")


def file_stem(names: list[str], name: str) -> str:
    """Make a slug that is unique by the name's position."""
    return f"{names.index(name) + 1:02}-{slug(name)[:60].rstrip('-')}"


def label(name: str, most: int = 40) -> str:
    """Shorten a name for a figure. The cut is in the middle, since variants differ at the end."""
    text = visible(name)
    return text if len(text) <= most else f"{text[: most // 2]}…{text[1 - most // 2 :]}"
