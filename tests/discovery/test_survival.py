import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2

from benchsuite import InputError
from benchsuite.discovery.cohort import (
    Covariate,
    FollowUp,
    adjusters,
    columns_that_need_censoring,
    named_follow_up,
    usual_follow_up,
)
from benchsuite.discovery.survival import kaplan_meier, survival_tables

# Freireich et al. (1963), Blood 21:699: weeks in remission on 6-MP, then on placebo.
WEEKS = np.array(
    [
        *(6, 6, 6, 7, 10, 13, 16, 22, 23, 6, 9, 10, 11, 17, 19, 20, 25, 32, 32, 34, 35),
        *(1, 1, 2, 2, 3, 4, 4, 5, 5, 8, 8, 8, 8, 11, 11, 12, 12, 15, 17, 22, 23),
    ],
    dtype=float,
)
RELAPSED = (np.arange(42) < 9) | (ON_PLACEBO := np.arange(42) >= 21)
TIMES = np.arange(1, 9).astype(str)


def compare(members, time, has_event, subtypes=None, adjust_for=None):
    subtypes = np.zeros(len(time), dtype=int) if subtypes is None else subtypes
    follow_up = FollowUp("time", "event", time, has_event, "1")
    in_subtype = subtypes == np.unique(subtypes)[:, None]
    rows = np.arange(len(time))
    return survival_tables(np.atleast_2d(members), in_subtype, follow_up, rows, adjust_for)


def test_the_textbook_trial_gives_its_known_figures():
    row = compare(ON_PLACEBO, WEEKS, RELAPSED)[0].iloc[0]
    assert (row.n, row.events, row.n_members, row.member_events) == (42, 30, 21, 21)
    assert [row.hazard_ratio, row.low, row.high] == pytest.approx([4.817, 2.147, 10.81], 1e-3)
    assert row.p == pytest.approx(4.17e-5, 1e-2)
    assert row.q == row.cox_p == pytest.approx(5.26e-5, 1e-2)  # the larger p
    times, shares = kaplan_meier(WEEKS[:21], RELAPSED[:21])
    assert shares[np.isin(times, [0, 6, 10, 23])] == pytest.approx([1, 0.857, 0.753, 0.448], 1e-3)


def test_every_figure_is_that_of_lifelines():
    lifelines = pytest.importorskip("lifelines")
    rng = np.random.default_rng(0)
    subtypes, age, stage = (
        rng.integers(3, size=150),
        rng.normal(60, 9, 150),
        rng.integers(3, size=150),
    )
    inside = rng.random(150) < 0.2 + 0.2 * stage
    time = np.ceil(
        20 * rng.exponential(np.exp(-0.5 * inside - 0.4 * stage - age / 60))
    )  # with ties
    has_event, age[:9] = rng.random(150) < 0.7, np.nan
    columns = [Covariate("age", age.astype(str), age), Covariate("stage", stage.astype(str))]
    ours, of_subtypes = compare(
        inside, time, has_event, subtypes, adjusters(columns, ["age", "stage"])
    )

    frame = pd.DataFrame({"t": time, "e": has_event, "x": 1 * inside, "age": age, "stage": stage})
    for prefix, data, terms in (("", frame, "x"), ("adjusted_", frame[9:], "x + age + C(stage)")):
        fit = lifelines.CoxPHFitter().fit(data, "t", "e", formula=terms).summary.loc["x"]
        theirs = fit[["exp(coef)", "exp(coef) lower 95%", "exp(coef) upper 95%"]].tolist()
        own = [ours[prefix + name][0] for name in ("hazard_ratio", "low", "high")]
        assert own == pytest.approx(theirs, 1e-4)
    both, one = (
        lifelines.CoxPHFitter().fit(frame[9:], "t", "e", formula=terms).log_likelihood_
        for terms in ("x + age + C(stage)", "age + C(stage)")
    )
    assert ours.adjusted_n[0] == 141
    assert ours.adjusted_p[0] == pytest.approx(chi2.sf(2 * (both - one), 1), 1e-3)
    log_rank = lifelines.statistics.multivariate_logrank_test
    assert ours.p[0] == pytest.approx(log_rank(time, inside, has_event).p_value)
    assert of_subtypes.overall_p[0] == pytest.approx(log_rank(time, subtypes, has_event).p_value)
    curve = lifelines.KaplanMeierFitter().fit(time, has_event).survival_function_
    assert kaplan_meier(time, has_event)[1] == pytest.approx(curve.KM_estimate.to_numpy())


def test_what_the_data_cannot_give_is_blank():
    few, never = np.arange(42) < 4, ~RELAPSED
    table, subtypes = compare(
        [few, never, ON_PLACEBO], WEEKS, RELAPSED, None, 1.0 * ON_PLACEBO[:, None]
    )
    assert table.hazard_ratio.isna().tolist() == [True, True, False]
    assert table.q.isna().tolist() == [True, False, False]
    assert table.adjusted_hazard_ratio.isna().all()  # the last is the very column adjusted for
    assert subtypes.overall_p.isna().all()


@pytest.mark.parametrize(
    "coding",
    [
        ("1", "0"),
        ("1.0", "0.0"),
        ("1:DECEASED", "0:LIVING"),
        ("Dead", "alive"),
        ("TRUE", "FALSE"),
        ("yes", "No"),
        ("1:Recurred/Progressed", "0:DiseaseFree"),
        ("1:DEAD WITH TUMOR", "0:ALIVE OR DEAD TUMOR FREE"),
        ("relapse", "no_relapse"),
    ],
)
def test_events_are_read_as_people_code_them(coding):
    events = np.array([*coding * 3, "[Not Available]", ""])
    follow_up = named_follow_up({"t": TIMES, "e": events}, "t, e")
    assert follow_up.has_event[:6].tolist() == [True, False] * 3
    assert follow_up.known(np.arange(8)).tolist() == list(range(6))


@pytest.mark.parametrize(
    ("name", "coding"),
    [
        ("status", ("2", "1")),
        ("censored", ("0", "1")),
        ("alive", ("no", "yes")),
        ("status", ("A", "D")),
    ],
)
def test_a_coding_that_could_go_either_way_must_be_named(name, coding):
    columns = {"time": TIMES, name: np.array(coding * 4)}
    with pytest.raises(InputError, match=f"--survival TIME,{name}=VALUE"):
        named_follow_up(columns, f"time,{name}")
    follow_up = named_follow_up(columns, ("time", f"{name}={coding[0]}"))
    assert follow_up.has_event.tolist() == [True, False] * 4


@pytest.mark.parametrize(
    "names",
    [
        ("time", "event"),
        ("OS_MONTHS", "OS_STATUS"),
        ("OS.time", "OS"),
        ("survtime", "status"),
        ("futime", "fustat"),
        ("SurvivalTime", "overall_event"),
        ("Overall Survival (Months)", "Overall Survival Status"),
        ("follow-up (years)", "vital_status"),
        ("PFI.time", "PFI"),
    ],
)
def test_the_usual_names_are_found_unasked(names):
    events = np.array(["1", "0"] * 4)
    others = {"DFS_MONTHS": TIMES, "DFS_STATUS": events[::-1], "age": TIMES, "er_status": events}
    follow_up = usual_follow_up(others | dict(zip(names, (TIMES, events), strict=True)))
    assert (follow_up.time_column, follow_up.event_column) == names


def test_other_columns_are_no_follow_up():
    few = np.array(["0", "6"] * 4)
    columns = {"age_at_death": TIMES, "time": few, "risk_score_os": TIMES, "er_status": few}
    assert columns_that_need_censoring(columns) == []
    assert usual_follow_up({"OS_MONTHS": TIMES, "DFS_STATUS": np.array(["1", "0"] * 4)}) is None


def test_the_living_are_not_dropped_for_having_no_day_of_death():
    days, is_dead = np.arange(1, 17).astype(str), np.arange(16) % 2 == 0
    columns = {
        "days_to_death": np.where(is_dead, days, ""),
        "vital_status": np.where(is_dead, "Dead", "Alive"),
    }
    with pytest.raises(InputError, match="blank for most patients without an event"):
        usual_follow_up(columns)
    columns["days_to_last_follow_up"] = np.where(is_dead, "", days)
    assert usual_follow_up(columns).time.tolist() == list(range(1, 17))
