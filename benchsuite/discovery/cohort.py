"""What is known of a cohort besides its expression: its patients, columns and follow-up."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from pandas import Series

from benchsuite.core.arrays import Indices, Labels, Mask, Matrix
from benchsuite.core.dataset import UNLABELLED, Dataset
from benchsuite.core.errors import InputError, listing, unknown
from benchsuite.data.readers.tables import column_numbers
from benchsuite.data.scale import failed_libraries
from benchsuite.model.plugin_calls import generator
from benchsuite.running.options import DiscoveryOptions

_MOST_CODES = 5  # a column with no more distinct numbers than this holds codes, such as a grade
_MOST_CLASSES = 30  # the same, for the column of classes
_NAME_OF_IDS = re.compile(r"(^|[\W_])(id|barcode|uuid)$", re.IGNORECASE)
_MOST_LEVELS = 20  # of a column to adjust for

# Column names are matched in lower case, with "_" between their words.
_ENDPOINTS = {
    "os": "os|overall",
    "dss": "dss|disease_specific",
    "pfs": "pfs|pfi|progression",
    "dfs": "dfs|dfi|disease_free",
    "rfs": "rfs|relapse|recurrence",
    "dmfs": "dmfs|mfs|metastasis",
    "efs": "efs|event_free",
}
_ENDPOINT = "|".join(_ENDPOINTS.values())
_UNIT = "time|days?|weeks?|months?|mos?|years?|yrs?"
_TIME = re.compile(
    rf"(^|_)({_ENDPOINT}|surv|survival|fu|follow_?up|death|event|ttp|lfu)(_|$)"
    rf"|last_contact|^((surv|survival|fu|os)?({_UNIT})|time_(in_)?({_UNIT})|duration)$"
)
_EVENT = re.compile(
    rf"(^|_)({_ENDPOINT}|events?|death|dead|died|deceased|alive|vital|surv|survival|cens\w*)(_|$)"
    r"|^(status|fustat|outcome)$"
)
_MAY_MARK_CENSORING = re.compile(r"cens|alive|living|surviv(ed|or)|^surv(ival)?$")
_NOT_FOLLOW_UP = re.compile(r"(^|_)(age|year_of|date|score|risk|grade|stage|cause|site)(_|$)")

_EVENT_WORDS = re.compile(
    r"(dead|deceased|died|death)( (of|with) (disease|tumou?r))?|dod|event|expired"
    r"|relapsed?|recurred|recurrence|progressed|progression|recurred/progressed|metastasis"
)
_CENSORED_WORDS = re.compile(
    r"alive|living|censored|censor|ned|(disease|event|progression|relapse|recurrence) ?free"
    r"|(no|non) ?(event|relapse|recurrence|progression|metastasis)|lost to follow ?up"
)
_UNKNOWN_WORDS = re.compile(r"|na|n/a|nan|none|null|unknown|not \w+|\[.*\]|[-.?' ]+")
_FLAGS = {"1": 1.0, "true": 1.0, "yes": 1.0, "y": 1.0, "0": 0.0, "false": 0.0, "no": 0.0, "n": 0.0}


class Cohort:
    """A dataset without its expression values: which samples to test, and against what.

    Attributes:
        patients: Each sample's patient, as a number.
        sound: The samples that are no failed library.
        tested: One of those for each patient.
        censored: The columns of follow-up, which are not tested as numbers.
        skipped: The columns that say nothing.
        adjusters: The columns `adjusted_for`, as terms of Cox's model.
    """

    def __init__(self, dataset: Dataset, patients: Indices, options: DiscoveryOptions) -> None:
        self.name, self.citation = dataset.name, dataset.citation
        self.samples, self.patients = dataset.samples, patients
        self.warnings: list[str] = []

        is_failed = failed_libraries(dataset)
        if is_failed.any():
            self.warnings.append(
                f"Failed libraries, with under a fifth of the reads of a shallow sample: "
                f"{listing(self.samples[is_failed], 30)}. They count as no evidence, and the "
                "groups that they are placed in mean little."
            )
        self.sound = np.flatnonzero(~is_failed)
        rng = generator(options.seed, "one sample each")
        self.tested = self.sound[one_sample_each(patients[self.sound], rng)]

        self.censored = columns_that_need_censoring(dataset.covariates)
        self.follow_up = self._find_follow_up(dataset.covariates, options.survival)
        if self.follow_up:
            own = self.follow_up.time_column, self.follow_up.event_column
            self.censored = list(dict.fromkeys([*own, *self.censored]))
        elif options.adjust:
            raise InputError(
                "--adjust is for survival: name its columns with --survival TIME,EVENT."
            )
        covariates, skipped = covariates_of(dataset)
        self.covariates = [each for each in covariates if each.name not in self.censored]
        self.skipped = [name for name in skipped if name not in self.censored]
        self.adjusted_for = list(options.adjust)
        self.adjusters = adjusters(self.covariates, self.adjusted_for)

    def _find_follow_up(
        self, columns: Mapping[str, Labels], given: str | Sequence[str] | None
    ) -> "FollowUp | None":
        """Find the follow-up. Only one that was asked for can stop the work."""
        if given is not None:
            return named_follow_up(columns, given)
        try:
            follow_up = usual_follow_up(columns)
        except InputError as error:
            self.warnings.append(f"Survival was not tested. {error}")
            return None
        if self.censored and not follow_up:
            self.warnings.append(
                f"Not tested, as follow-up without a column of events: {listing(self.censored)}. "
                "Name the two with --survival TIME,EVENT."
            )
        return follow_up


def one_sample_each(patients: Indices, rng: np.random.Generator) -> Indices:
    """Pick one row of each patient. At random, since the first is often of one kind."""
    order = rng.permutation(len(patients))
    return np.sort(order[np.unique(patients[order], return_index=True)[1]])


@dataclass(frozen=True)
class Covariate:
    """A column to test. `text` is "" for a missing value. `numbers` is None for categories."""

    name: str
    text: Labels
    numbers: Matrix | None = None
    is_batch: bool = False

    @property
    def is_known(self) -> Mask:
        """Whether each sample has a value."""
        return np.asarray(self.text != "" if self.numbers is None else np.isfinite(self.numbers))

    @property
    def levels(self) -> list[str]:
        """The distinct values, in order."""
        return sorted(set(self.text[self.is_known].tolist()))


def covariates_of(dataset: Dataset) -> tuple[list[Covariate], list[str]]:
    """Read the batch, the classes and the other columns. Also names those that say nothing."""
    columns = dict(dataset.covariates)
    own = {"batch": dataset.batches, "class": np.where(dataset.y == UNLABELLED, "", dataset.y)}
    ordered = []
    for role, text in own.items():
        if text is None or (text == "").all():
            continue
        # Each keeps the name of the column that it came from, and is tested once.
        name = next((n for n, values in columns.items() if np.array_equal(values, text)), None)
        if name is None:
            name = f"{role} (in use)" if role in dataset.covariates else role
        columns.pop(name, None)
        if role == "batch":
            ordered.append(Covariate(name, text, is_batch=True))
        else:
            ordered.append(_read(name, text, most_codes=min(_MOST_CLASSES, len(text) // 4)))
    ordered += [_read(name, text) for name, text in columns.items()]
    useful = [c for c in ordered if _is_informative(c, dataset.groups)]
    names = {covariate.name for covariate in useful}
    return useful, [covariate.name for covariate in ordered if covariate.name not in names]


def _read(name: str, text: Labels, most_codes: int = 0) -> Covariate:
    """Read a column. Among numbers, a word such as "[Not Available]" is a missing value."""
    numbers = _numbers(text)
    is_number = np.isfinite(numbers)
    n_numbers = len(np.unique(numbers[is_number]))
    n_words = len(np.unique(text[~is_number & (text != "")]))
    is_numeric = n_numbers > max(_MOST_CODES, most_codes, n_words)
    return Covariate(name, text, numbers if is_numeric else None)


def _is_informative(covariate: Covariate, patients: Labels | None) -> bool:
    """Tell whether a column varies, and does more than tell samples or patients apart."""
    n_levels, n_known = len(covariate.levels), covariate.is_known.sum()
    if n_levels < 2 or (patients is not None and np.array_equal(covariate.text, patients)):
        return False
    if covariate.is_batch:
        return True
    has_few_repeats = bool(n_levels > n_known / 2)
    if covariate.numbers is None:
        return not has_few_repeats
    numbers = np.sort(covariate.numbers[covariate.is_known])
    counts_rows = numbers[0] in (0, 1) and (np.diff(numbers) == 1).all()
    return not (counts_rows or (has_few_repeats and _NAME_OF_IDS.search(covariate.name)))


def adjusters(covariates: Sequence[Covariate], names: Sequence[str]) -> Matrix | None:
    """Turn the named columns into samples x terms of a Cox model, NaN where one is unknown."""
    by_name = {covariate.name: covariate for covariate in covariates}
    terms = []
    for name in dict.fromkeys(names):
        if name not in by_name:
            raise unknown("column to adjust for", name, by_name)
        column = by_name[name]
        if column.numbers is not None:
            terms.append(np.where(column.is_known, column.numbers, np.nan))
        elif len(column.levels) > _MOST_LEVELS:
            raise InputError(f"{name!r} has over {_MOST_LEVELS} values, too many to adjust for.")
        else:
            for level in column.levels[1:]:
                terms.append(np.where(column.is_known, column.text == level, np.nan))
    return np.column_stack(terms) if terms else None


class FollowUp(NamedTuple):
    """Each sample's time to the event, or to the last day on which it had not happened."""

    time_column: str
    event_column: str
    time: Matrix  # NaN where the time or the event is unknown
    has_event: Mask
    coding: str  # which values were read as an event

    def known(self, rows: Indices) -> Indices:
        """Keep those of the rows whose follow-up is known."""
        return rows[np.isfinite(self.time[rows])]


def columns_that_need_censoring(columns: Mapping[str, Labels]) -> list[str]:
    """List the follow-up times, and the events of the endpoints that they name."""
    times, events = _follow_up_columns(columns)
    endpoints = {_endpoint(name) for name in times} - {""}
    return times + [name for name in events if _endpoint(name) in endpoints]


def _follow_up_columns(columns: Mapping[str, Labels]) -> tuple[list[str], list[str]]:
    """List the columns that look like follow-up times, and those that look like their events."""
    times, events = [], []
    for name, text in columns.items():
        words, numbers = _words(name), _numbers(text)
        if _NOT_FOLLOW_UP.search(words):
            continue
        n_numbers = len(np.unique(numbers[np.isfinite(numbers)]))
        if n_numbers > 5 and _TIME.search(words):
            times.append(name)
        elif n_numbers <= 5 and _EVENT.search(words):
            events.append(name)
    return times, events


def usual_follow_up(columns: Mapping[str, Labels]) -> FollowUp | None:
    """Read the follow-up that the columns' names point to, overall survival first."""
    times, events = _follow_up_columns(columns)
    for endpoint in ("os", "", *list(_ENDPOINTS)[1:]):
        # A column that names no endpoint, such as vital_status, is about death.
        wanted = ("os", "") if endpoint == "" else (endpoint,)
        own_times = [name for name in times if _endpoint(name) in wanted]
        own_events = [name for name in events if _endpoint(name) in wanted]
        if len(own_events) > 1:  # a bare "status" is often about something else
            own_events = [name for name in own_events if _words(name) not in ("status", "outcome")]
        if len(own_times) == 2:  # TCGA's pair, which `read_follow_up` joins
            own_times = [name for name in own_times if not _is_last_contact(name)]
        if own_times and own_events:
            readings = [read_follow_up(columns, own_times[0], event) for event in own_events]
            if any((other.has_event != readings[0].has_event).any() for other in readings):
                raise InputError(f"The columns {listing(own_events)} disagree on the events.")
            return readings[0]
    return None


def named_follow_up(columns: Mapping[str, Labels], given: str | Sequence[str]) -> FollowUp:
    """Read the follow-up that `--survival TIME,EVENT` or `TIME,EVENT=VALUE` names."""
    names = given.split(",") if isinstance(given, str) else list(given)
    if len(names) != 2:
        raise InputError(f"--survival takes two columns, as TIME,EVENT, not {given!r}.")
    if not columns:
        raise InputError("--survival names two columns of a table of the samples: give --labels.")
    time, event = (name if name in columns else name.strip() for name in names)
    value = None
    if event not in columns and "=" in event:
        event, _, value = event.partition("=")
    for name in (time, event):
        if name not in columns:
            raise unknown("column", name, columns)
    return read_follow_up(columns, time, event, value)


def read_follow_up(
    columns: Mapping[str, Labels], time_column: str, event_column: str, value: str | None = None
) -> FollowUp:
    """Read two columns. `value` is the one that marks an event, where the coding does not say."""
    events = _events(event_column, columns[event_column], value)
    time = _numbers(columns[time_column])
    if "death" in _words(time_column):  # which is blank for the living
        for name in filter(_is_last_contact, columns):
            time = np.where(np.isnan(time) & (events == 0), _numbers(columns[name]), time)
    if not np.isfinite(time).any():
        raise InputError(f"The follow-up time {time_column!r} holds no numbers.")
    is_blank = Series(np.isnan(time)).groupby(events).mean()  # the share, by event
    if is_blank.get(0.0, 0) > 0.5 > is_blank.get(1.0, 1):
        raise InputError(
            f"{time_column!r} is blank for most patients without an event, and leaving them out "
            "would bias every curve. Give them the time of their last follow-up."
        )
    time = np.where((time >= 0) & np.isfinite(events), time, np.nan)
    coding = listing(sorted(set(columns[event_column][events == 1].tolist())))
    return FollowUp(time_column, event_column, time, events == 1, coding)


def _events(name: str, text: Labels, value: str | None) -> Matrix:
    """Give 1 for an event, 0 for a censored time and NaN where it is unknown."""
    levels, codes = np.unique(text, return_inverse=True)
    plain = [_plain(level) for level in levels.tolist()]
    known = [level for level in plain if not _UNKNOWN_WORDS.fullmatch(level)]
    if value is not None:
        if _plain(value) not in known:
            raise unknown(f"value of {name!r}", value, levels[levels != ""].tolist())
        meanings = {level: float(level == _plain(value)) for level in known}
    else:
        meanings = {level: _meaning(level, name) for level in known}
        if not known or np.isnan(list(meanings.values())).any():
            raise InputError(
                f"The values of {name!r} ({listing(levels[levels != ''])}) do not say which "
                f"patients had the event. Name the value that does: --survival TIME,{name}=VALUE."
            )
    return np.array([meanings.get(level, np.nan) for level in plain])[codes]


def _meaning(level: str, column: str) -> float:
    """Give 1 for an event, 0 for none, and NaN if it could be either."""
    code, _, words = level.rpartition(":")  # cBioPortal writes 1:DECEASED
    if _EVENT_WORDS.fullmatch(words.strip()):
        return 1.0
    if _CENSORED_WORDS.fullmatch(words.strip()):
        return 0.0
    if _MAY_MARK_CENSORING.search(_words(column)):
        return np.nan
    return _FLAGS.get(code or level, np.nan)


def _plain(level: str) -> str:
    return re.sub(r"(?<=\w)[-_]", " ", level.strip().lower()).removesuffix(".0")


def _words(name: str) -> str:
    return "_".join(re.findall(r"[a-z0-9]+", re.sub(r"([a-z])([A-Z])", r"\1_\2", name).lower()))


def _endpoint(name: str) -> str:
    for endpoint, spellings in _ENDPOINTS.items():
        if re.search(rf"(^|_)({spellings})(_|$)", _words(name)):
            return endpoint
    return ""


def _is_last_contact(name: str) -> bool:
    return bool(re.search(r"days_to_last_(follow|contact)|last_contact_days", _words(name)))


def _numbers(text: Labels) -> Matrix:
    return column_numbers(text.tolist(), ".")[0]
