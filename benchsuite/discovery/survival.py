"""Survival: reading follow-up from a table's columns, and testing groups of patients against it."""

import re
import warnings
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from pandas import DataFrame, Series
from scipy.linalg import orth
from scipy.stats import CensoredData, chi2, ecdf

from benchsuite.core.arrays import Indices, Labels, Mask, Matrix
from benchsuite.core.errors import InputError, listing, unknown
from benchsuite.data.readers.tables import column_numbers
from benchsuite.discovery.associations import Covariate, q_values

FEWEST_EVENTS = 5  # among all the patients, for any test
FEWEST_PATIENTS = 5  # on each side of a comparison
_MOST_LEVELS = 20  # of a column to adjust for
CITATIONS = (
    "Seabold and Perktold (2010). statsmodels: econometric and statistical modeling with Python. "
    "Proceedings of the 9th Python in Science Conference.",
)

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


class FollowUp(NamedTuple):
    """Each sample's time to the event, or to the last day on which it had not happened."""

    time_column: str
    event_column: str
    time: Matrix  # NaN where the time or the event is unknown
    has_event: Mask
    coding: str  # which values were read as an event

    def known(self, rows: Indices) -> Indices:
        return rows[np.isfinite(self.time[rows])]


def survival_method(follow_up: FollowUp, adjusted_for: Sequence[str]) -> str:
    """Say how survival was tested, for a paper's methods."""
    adjusted = f" A second model adjusts for {listing(adjusted_for)}." if adjusted_for else ""
    return (
        f"The time is {follow_up.time_column!r}, and an event is {follow_up.coding or 'no value'} "
        f"in {follow_up.event_column!r}. Samples that lack either, or have a negative time, are "
        "left out. Each group is compared with the other patients by the log-rank test, and by "
        f"Cox's model with Efron's handling of ties.{adjusted} q is Benjamini and Yekutieli's, "
        "over all biclusters and subtypes, from the larger p of the log-rank test and of Cox's "
        "likelihood ratio."
    )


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


def survival_tables(
    members: Mask, in_subtype: Mask, follow_up: FollowUp, rows: Indices, adjust_for: Matrix | None
) -> tuple[DataFrame, DataFrame]:
    """Test each bicluster, and each subtype, against the other patients among the samples `rows`.

    The masks have a row for each. All the tests share one false discovery rate, by Benjamini and
    Yekutieli's rule, which holds however the groups overlap. What the data cannot give is NaN.
    """
    rows = follow_up.known(rows)
    time, has_event = follow_up.time[rows], follow_up.has_event[rows]
    others = None if adjust_for is None else adjust_for[rows]
    groups = np.vstack([members, in_subtype])[:, rows]
    table = DataFrame([_compare(time, has_event, inside, others) for inside in groups])

    is_large = in_subtype[:, rows].sum(axis=1) >= FEWEST_PATIENTS
    compared = in_subtype[is_large][:, rows].any(axis=0)
    subtypes = in_subtype[:, rows].argmax(axis=0)[compared]
    overall_p = overall_cox_p = log_rank(time[compared], has_event[compared], subtypes)
    if not np.isnan(overall_p):
        terms = 1.0 * (subtypes[:, None] == np.unique(subtypes)[1:])
        fit = _fit(time[compared], has_event[compared], terms)
        overall_cox_p = _likelihood_p(fit, terms.shape[1])
    # The log-rank test alone claims too much of a small group with early events.
    q = q_values(np.fmax([*table.p, overall_p], [*table.cox_p, overall_cox_p]), "by")
    table["q"] = q[:-1]
    if others is not None:
        table["adjusted_q"] = q_values(table.adjusted_p, "by")
    of_subtypes = table[len(members) :].assign(overall_p=overall_p, overall_q=q[-1])
    return _numbered("bicluster", table[: len(members)]), _numbered("subtype", of_subtypes)


def _numbered(kind: str, table: DataFrame) -> DataFrame:
    return table.set_axis(np.arange(1, len(table) + 1)).reset_index(names=kind)


def _compare(time: Matrix, has_event: Mask, inside: Mask, others: Matrix | None) -> dict[str, Any]:
    ratio = _cox(time, has_event, inside)
    record = {
        "n": len(time),
        "events": has_event.sum(),
        "n_members": inside.sum(),
        "member_events": has_event[inside].sum(),
        **ratio._replace(p=log_rank(time, has_event, inside))._asdict(),
        "q": np.nan,
        "cox_p": ratio.p,
    }
    if others is not None:
        known = np.isfinite(others).all(axis=1)
        adjusted = _cox(time[known], has_event[known], inside[known], others[known])
        record["adjusted_n"] = known.sum()
        record |= {f"adjusted_{name}": value for name, value in adjusted._asdict().items()}
    return record


def log_rank(time: Matrix, has_event: Mask, groups: Indices | Mask) -> float:
    """Give the p-value of the log-rank test that all the groups fare alike."""
    from statsmodels.duration.survfunc import survdiff

    if not _can_compare(has_event, groups):
        return np.nan
    try:
        chi_squared, _ = survdiff(time, has_event.astype(int), groups.astype(int))
    except np.linalg.LinAlgError:  # a group had left before the first event
        return np.nan
    # statsmodels takes 1 - cdf, which rounds a small p to 0.
    return float(chi2.sf(chi_squared, len(np.unique(groups)) - 1))


def _can_compare(has_event: Mask, groups: Indices | Mask) -> bool:
    sizes = np.unique(groups, return_counts=True)[1]
    return len(sizes) > 1 and sizes.min() >= FEWEST_PATIENTS and has_event.sum() >= FEWEST_EVENTS


class _Ratio(NamedTuple):
    hazard_ratio: float = np.nan
    low: float = np.nan  # of its 95% interval
    high: float = np.nan
    p: float = np.nan  # of the likelihood ratio


def _cox(time: Matrix, has_event: Mask, inside: Mask, others: Matrix | None = None) -> _Ratio:
    """Fit the members' hazard ratio, given the terms `others`."""
    # Without an event on one side, the ratio is 0 or infinite.
    if not (_can_compare(has_event, inside) and len(np.unique(inside[has_event])) == 2):
        return _Ratio()
    terms = (inside - inside.mean())[:, None]
    if others is not None:
        # An orthogonal basis fits as the columns do, and drops those that repeat each other.
        centred = others - others.mean(axis=0)
        basis = orth(centred / np.maximum(centred.std(axis=0), 1e-12), rcond=1e-8)
        terms = np.column_stack([terms, basis * np.sqrt(len(time))])
        if np.linalg.matrix_rank(terms, rtol=1e-8) < terms.shape[1]:
            return _Ratio()
    fit = _fit(time, has_event, terms)
    if fit is None or not fit.bse[0] < 10:  # it diverged
        return _Ratio()
    low, high = np.exp(fit.conf_int()[0])
    return _Ratio(np.exp(fit.params[0]), low, high, _likelihood_p(fit, n_tested=1))


def _fit(time: Matrix, has_event: Mask, terms: Matrix) -> Any:
    """Fit Cox's model, with Efron's handling of ties. Returns None if it is singular."""
    from statsmodels.duration.hazard_regression import PHReg

    with warnings.catch_warnings(), suppress(np.linalg.LinAlgError):
        warnings.simplefilter("ignore")  # of a fit that diverges
        fit = PHReg(time, terms, has_event.astype(int), ties="efron").fit()
        return fit if np.isfinite([fit.llf, fit.bse[0]]).all() else None
    return None


def _likelihood_p(fit: Any, n_tested: int) -> float:
    """Test a fit's first terms by the likelihood ratio, against the model without them."""
    if fit is None:
        return np.nan
    model = fit.model
    if len(fit.params) == n_tested:
        without = model.loglike(np.zeros(n_tested))
    else:
        smaller = _fit(model.endog, model.status, model.exog[:, n_tested:])
        without = smaller.llf if smaller else np.nan
    return float(chi2.sf(2 * (fit.llf - without), n_tested))


def kaplan_meier(time: Matrix, has_event: Mask) -> tuple[Matrix, Matrix]:
    """Give the times of a curve's steps, from 0, and the share without an event after each."""
    curve = ecdf(CensoredData.right_censored(time, ~has_event)).sf
    return np.append(0.0, curve.quantiles), np.append(1.0, curve.probabilities)
