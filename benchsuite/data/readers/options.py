"""What a user can say about a file. The field `foo_bar` is the flag `--foo-bar`."""

# ruff: noqa: RUF009  (`_option` is `dataclasses.field`)

import codecs
import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, TypedDict, TypeVar, get_args, get_origin

from benchsuite.core.errors import InputError, flag, unknown
from benchsuite.core.protocol import Scale

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

PerSample: TypeAlias = "str | Path | ArrayLike | None"
Names: TypeAlias = str | Sequence[str]
# Whether each sample must have a label, may have one, or is read without it.
LabelUse = Literal["needed", "optional", "skipped"]
OFF = "none"  # for --groups and --batch
_Function = TypeVar("_Function", bound=Callable[..., Any])
_DELIMITER_NAMES = {"tab": "\t", r"\t": "\t", "space": " "}


def _option(explanation: str, default: Any = None) -> Any:
    return field(default=default, metadata={"help": explanation})


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """How to read a file or a table in memory. Each field's help is its flag's."""

    labels: Any = _option("A label file (table or CLS), or the column, row or key of the classes.")
    groups: Any = _option("The column or key of each sample's patient, or 'none'.")
    batch: Any = _option("The column or key of each sample's batch, or 'none'.")
    scale: Scale | None = _option("Whether the values are 'raw' intensities, 'log' or 'counts'.")
    label_column: str | None = _option("The label file's column of classes, if it has several.")
    label_case: Literal["merge", "keep"] | None = _option(
        "Whether to 'merge' or 'keep' labels that differ only by case."
    )
    cls_order: Literal["genepattern", "gsea"] | None = _option(
        "In a CLS file, the first name goes to 0 ('genepattern') or to the first label ('gsea')."
    )
    drop_unmatched: bool = _option(
        "Leave out samples that have no label, and labels that have no sample.", False
    )
    samples_in: Literal["rows", "columns"] | None = _option(
        "Whether a table's samples are its 'rows' or its 'columns'."
    )
    id_column: str | None = _option("The table's column of row ids.")
    ignore: Sequence[str] = _option("A column, row or sample to leave out; * is a wildcard.", ())
    keep: Sequence[str] = _option(
        "A gene, or a class such as NA, that looks like something else.", ()
    )
    covariate: Sequence[str] = _option(
        "A column or row of numbers that is clinical, not a gene.", ()
    )
    header_line: int | None = _option("The line of a table's header, from 1; 0 for none.")
    label_header_line: int | None = _option("The line of the label file's header.")
    delimiter: str | None = _option("The character between a table's cells, or 'tab'.")
    decimal: Literal[".", ","] | None = _option("The decimal mark.")
    encoding: str | None = _option("The text encoding, such as cp1251.")
    sheet: str | None = _option("The workbook's sheet of values.")
    label_sheet: str | None = _option("The label workbook's sheet.")
    layer: str | None = _option("The AnnData layer to read in place of X, or 'raw'.")

    def __post_init__(self) -> None:
        for name, annotation in ReadOptions.__annotations__.items():
            kind, value = next(iter(get_args(annotation)), None), getattr(self, name)
            if get_origin(kind) is Literal and value not in (None, *get_args(kind)):
                raise unknown(flag(name), str(value), get_args(kind))
        for name in ("ignore", "keep", "covariate"):
            value = getattr(self, name) or ()
            object.__setattr__(self, name, (value,) if isinstance(value, str) else tuple(value))
        if self.delimiter:
            character = _DELIMITER_NAMES.get(self.delimiter, self.delimiter)
            if len(character) != 1 or not character.isascii() or character in '"\r\n':
                raise InputError(
                    f"--delimiter takes one ASCII character, 'tab' or 'space', not {character!r}."
                )
            object.__setattr__(self, "delimiter", character)
        try:
            codecs.lookup(self.encoding or "utf-8")
        except LookupError:
            raise InputError(f"Unknown --encoding {self.encoding!r}. Try cp1251, say.") from None

    @property
    def named_fields(self) -> list[str]:
        """What `labels`, `groups` and `batch` name."""
        given = (self.labels, self.groups, self.batch)
        return [name for name in given if isinstance(name, str) and name != OFF]


class Reading(TypedDict, total=False):
    """The fields of `ReadOptions` as keywords, for editors and type checkers."""

    labels: PerSample
    groups: PerSample
    batch: PerSample
    scale: Scale | None
    label_column: str | None
    label_case: Literal["merge", "keep"] | None
    cls_order: Literal["genepattern", "gsea"] | None
    drop_unmatched: bool
    samples_in: Literal["rows", "columns"] | None
    id_column: str | None
    ignore: Names
    keep: Names
    covariate: Names
    header_line: int | None
    label_header_line: int | None
    delimiter: str | None
    decimal: Literal[".", ","] | None
    encoding: str | None
    sheet: str | None
    label_sheet: str | None
    layer: str | None


def documents_reading(function: _Function) -> _Function:
    """Add the fields of `ReadOptions` to the end of a docstring's arguments."""
    lines = [f"    {each.name}: {each.metadata['help']}\n" for each in fields(ReadOptions)]
    docstring = inspect.getdoc(function) or ""
    function.__doc__ = docstring.replace("\nExample:", "".join(lines) + "\nExample:")
    return function
