"""Whether a group of patients fares better or worse than the others."""

import warnings
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from pandas import DataFrame
from scipy.linalg import orth
from scipy.stats import CensoredData, chi2, ecdf

from benchsuite.core.arrays import Indices, Mask, Matrix
from benchsuite.core.errors import listing
from benchsuite.discovery.associations import by_kind, q_values
from benchsuite.discovery.cohort import FollowUp

FEWEST_EVENTS = 5  # among all the patients, for any test
FEWEST_PATIENTS = 5  # on each side of a comparison
CITATION = (
    "Seabold and Perktold (2010). statsmodels: econometric and statistical modeling with Python. "
    "Proceedings of the 9th Python in Science Conference."
)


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
        terms = (subtypes[:, None] == np.unique(subtypes)[1:]).astype(float)
        fit = _fit(time[compared], has_event[compared], terms)
        overall_cox_p = _likelihood_p(fit, terms.shape[1])
    # The log-rank test alone claims too much of a small group with early events.
    q = q_values(np.fmax([*table.p, overall_p], [*table.cox_p, overall_cox_p]), "by")
    table["q"] = q[:-1]
    if others is not None:
        table["adjusted_q"] = q_values(table.adjusted_p, "by")
    table.insert(0, "group", table.index + 1)
    of_biclusters, of_subtypes = by_kind(table, len(members))
    return of_biclusters, of_subtypes.assign(overall_p=overall_p, overall_q=q[-1])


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
