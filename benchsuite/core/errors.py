"""The error that users see as a message, and how their own text is shown in one."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad arguments or input. The command line prints the message alone and exits with 2."""


class DownloadError(InputError):
    """A file is not at hand and cannot be fetched. Regression tests skip on this error alone."""


def flag(keyword: str) -> str:
    """Spell a keyword as its flag: `gene_sets` is `--gene-sets`."""
    return "--" + keyword.replace("_", "-")


def clipped(name: object, most: int = 60) -> str:
    """Cut a long name at its end. A misread file can make a name of a whole line."""
    text = str(name)
    return text if len(text) <= most else f"{text[: most - 1].rstrip()}…"


def listing(names: Iterable[object], most: int = 8) -> str:
    """Quote the first few names and count the rest."""
    quoted = [repr(clipped(name)) for name in names]
    rest = f" and {len(quoted) - most} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def unknown(what: str, name: str, valid: Iterable[str]) -> InputError:
    """Make the error for a typo, with the nearest valid names."""
    name = clipped(name)
    by_folded = {choice.casefold(): choice for choice in valid}
    nearest = [by_folded[match] for match in get_close_matches(name.casefold(), by_folded)]
    if nearest:
        return InputError(f"Unknown {what} {name!r}. Did you mean {listing(nearest)}?")
    choices = listing(by_folded.values(), most=25) or "none"
    return InputError(f"Unknown {what} {name!r}. The choices are: {choices}.")


def visible(text: str) -> str:
    """Spell out what a terminal would obey or XML refuse, as Python does: a tab becomes `\\t`."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def valid_text(text: str) -> str:
    """Spell out the bytes that are not UTF-8, as a file's name or an exception can hold."""
    return text.encode(errors="backslashreplace").decode()
