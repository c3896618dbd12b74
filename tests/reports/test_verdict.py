"""What the leaderboard claims, and what it declines to."""

import json

import numpy as np
import pytest

from benchsuite.core.protocol import Protocol
from benchsuite.core.records import LuckCheck
from benchsuite.statistics import claims
from benchsuite.statistics.scores import Score
from tests.reports.factory import (
    COHORT,
    answers,
    dataset,
    failed,
    first_right,
    result,
    results,
    scoring,
)

DATA = dataset("d", "ab" * 30)
GOOD, POOR = np.arange(60) < 57, np.arange(60) < 30


def judge(*arguments, **options):
    return json.loads(results(*arguments, **options).render("json"))["verdict"]


def headline(*arguments, **options):
    return judge(*arguments, **options)["headline"]


def line(run, method):
    return next(text for text in str(run).splitlines() if text.startswith(f"{method} ")).split()


def many(count, **n_right):
    datasets = [dataset(f"d{i}", DATA.truth) for i in range(count)]
    return datasets, [
        scoring(data, method, n, kind="classifier" if method == "svm" else "biclusterer")
        for data in datasets
        for method, n in n_right.items()
    ]


def test_a_clear_leader():
    verdict = judge([DATA], [scoring(DATA, "weak", 35), scoring(DATA, "strong", 57)])
    assert verdict["headline"] == (
        "strong leads the 2 biclusterers with 95.0% accuracy on d; it significantly beats weak. "
        "It beats chance."
    )
    assert verdict["details"]["Is strong the best biclusterer?"].startswith("Yes.")
    assert verdict["details"]["Better than chance?"].endswith(
        "No other method is significantly above chance."
    )


def test_a_close_lead_and_a_tie():
    records = [scoring(DATA, f"m{count}", count) for count in (57, 55, 20)]
    verdict = judge([DATA], records)
    assert "; it significantly beats m20." in verdict["headline"]
    assert verdict["details"]["Is m57 the best biclusterer?"].startswith("Too close to call.")
    assert "m57 shares the lead" in headline([DATA], [*records, scoring(DATA, "twin", 57)])


def test_a_leader_at_chance_level_has_no_real_lead():
    run = [DATA], [scoring(DATA, f"m{count}", count) for count in (32, 15)]
    assert results(*run).mcnemar("d").p_holm[0] > 0.05
    assert "significantly beats" not in json.dumps(judge(*run))


def test_worse_than_random_genes_is_said_and_worse_than_chance_is_no_finding():
    verdict = judge([DATA], [result(DATA, "m", first_right(DATA, 2), controls=[GOOD] * 20)])
    assert verdict["headline"].endswith(
        "It is not significantly better than chance, and is significantly worse than random genes."
    )
    assert verdict["details"]["Better than random genes?"].startswith("No, significantly worse.")


def test_the_leader_pays_for_the_size_of_the_field():
    data = dataset("d", "a" * 30 + "b" * 20)
    lucky = scoring(data, "lucky", 39)  # against a chance of 60%, p = 0.014
    others = [scoring(data, f"m{i}", 30) for i in range(3)]
    assert "It beats chance" in headline([data], [lucky, *others[:2]])
    assert "not significantly better than chance" in headline([data], [lucky, *others])
    assert "It beats chance" in headline([data], [lucky, *others], own_methods=["lucky"])


def test_the_users_method_is_corrected_for_its_rivals_alone():
    run = many(8, mine=58, a=50, b=45, c=40, d=35)  # every p is 2 / 256
    assert "does not differ significantly" in headline(*run)
    assert "significantly beats all the others" in headline(*run, own_methods=["mine"])
    pairs = results(*run, own_methods=["mine"]).wilcoxon()
    assert set(pairs.p_holm[pairs.method == "mine"]) == {4 * 2 / 256}
    assert set(pairs.p_holm[pairs.method != "mine"]) == {10 * 2 / 256}


def test_a_result_with_no_check_against_luck_needs_permutations_for_any_win():
    def run(permuted):
        record = result(DATA, "m", answers(DATA, GOOD), controls=[POOR] * 20, permuted=permuted)
        return [DATA], [record], Protocol(leave_one_out="plain")

    verdict = judge(*run([]))
    assert "needs --permutations to be tested against chance and random" in verdict["headline"]
    assert not any(answer.startswith("Yes") for answer in verdict["details"].values())
    assert results(*run([])).scores.majority_p.isna().all()
    assert "It beats chance and random genes" in headline(*run([0.45, 0.55] * 50))
    assert "not significantly better than chance" in headline(*run([0.95] * 9 + [0.5] * 90))


@pytest.mark.parametrize(("score", "claim"), [(0.9, "It beats"), (0.55, "It is not significantly")])
def test_the_thirds_must_confirm_a_win(score, claim):
    record = scoring(DATA, "m", 57)
    record.luck = LuckCheck(chance=0.5, inflation=1.25, score=score)
    assert claim in headline([DATA], [record], Protocol())


def test_each_interval_agrees_with_its_test():
    rng, records = np.random.default_rng(0), []
    for number in range(200):
        skill, offsets = rng.uniform(0.45, 0.9), rng.normal(0, 0.05, 2)
        controls = rng.random((20, 60)) < 0.55
        record = result(DATA, str(number), answers(DATA, rng.random(60) < skill), controls=controls)
        score, lift = skill + offsets[0], skill - 0.55 + offsets[1]
        record.luck = LuckCheck(chance=0.5, inflation=rng.uniform(1, 2), score=score, lift=lift)
        records.append(record)
    run = results([DATA], records, Protocol())
    scores = run.scores
    assert 0.2 < (scores.majority_p < 0.05).mean() < 0.8
    assert ((scores.majority_p < 0.05) == (scores.accuracy_low > scores.chance)).all()
    for score in (Score(record, DATA, Protocol()) for record in records):
        margin = claims.over_random([score])
        assert margin.wins == (margin.interval[0] > 0)


def test_a_lead_across_datasets_needs_enough_of_them():
    assert "it significantly beats b." in headline(*many(6, a=58, b=40))  # p = 2 / 64
    verdict = judge(*many(5, a=58, b=40))
    assert "does not differ significantly from b on so few datasets" in verdict["headline"]
    assert "significantly beats" not in json.dumps(verdict)


def test_a_higher_mean_is_no_win_if_the_ranks_say_otherwise():
    datasets = [dataset(f"d{i}", DATA.truth) for i in range(14)]
    records = [scoring(data, "steady", 31) for data in datasets]
    records += [scoring(data, "erratic", 30 + 30 * (i == 0)) for i, data in enumerate(datasets)]
    assert results(datasets, records).wilcoxon().p_holm[0] == 1
    assert "erratic leads the 2 biclusterers" in headline(datasets, records)
    assert "significantly beats" not in headline(datasets, records)


def test_one_large_dataset_cannot_carry_a_mean_below_chance():
    large, small = dataset("large", "ab" * 200), dataset("small", "aaaaab")
    records = [scoring(large, "m", 300), scoring(small, "m", 0)]
    assert "beats chance" not in headline([large, small], records)


def test_the_headline_is_about_a_biclusterer_though_a_classifier_does_better():
    verdict = judge(*many(1, svm=58, las=50))
    assert verdict["headline"].startswith("las has 83.3% accuracy")
    assert verdict["remarks"] == ["The classifier svm does better, with 96.7%."]
    assert headline(*many(1, svm=58)).startswith("svm, a classifier, has")


def test_in_the_cohort_scope_classifiers_are_a_ceiling_outside_ranks_and_corrections():
    run = results(*many(6, svm=59, a=58, b=40), COHORT)
    assert run.leaderboard().mean_rank.fillna(0).to_dict() == {"a": 1, "b": 2, "svm": 0}
    assert run.wilcoxon().p_holm.tolist() == [2 / 64]
    assert len(run.mcnemar("d0")) == 1
    assert "-- supervised ceiling" in str(run)


def test_in_the_cohort_scope_chance_is_one_over_the_number_of_classes():
    data = dataset("d", "a" * 40 + "bc" * 10)
    verdict = judge([data], [scoring(data, "m", 40)], COHORT)
    assert "33.3% balanced accuracy" in verdict["headline"]
    assert verdict["details"]["Better than chance?"].startswith(
        "No. Chance, one over the number of classes, is 33.3%."
    )


def test_the_first_sentence_is_about_the_users_own_method():
    datasets, records = many(9, top=58, mine=50, spare=45, low=40)
    verdict = judge(datasets, records, COHORT, own_methods=["spare", "mine"])
    assert verdict["headline"].startswith(
        "mine is 2nd of 4 biclusterers with 83.3% mean balanced accuracy on 9 datasets; "
        "it significantly beats spare and low, and significantly trails top."
    )
    assert verdict["remarks"] == ["Of your other methods, spare is 3rd.", "top leads with 96.7%."]
    records[1] = failed(datasets[0], "mine")
    assert headline(datasets, records, COHORT, own_methods=["mine"]).startswith(
        "mine is not ranked: it failed on 1 of 9 datasets (ValueError: no). top leads"
    )


def test_reading_the_batch_is_no_skill():
    def verdict(batches):
        data, plain = dataset("d", DATA.truth, batches=list(batches)), dataset("e", "ab" * 3)
        records = [
            scoring(data, "m", 57),
            scoring(data, "batch", 30, "batch"),
            scoring(plain, "m", 6),
        ]
        return judge([data, plain], records)

    harmless = verdict("xxyy" * 15)
    assert "It beats chance" in harmless["headline"]
    assert "What is not ranked?" not in harmless["details"]
    mostly = verdict("xy" * 28 + "yxyx")
    assert mostly["remarks"][0].startswith("Class goes with batch, which raises its chance level")
    data = dataset("d", DATA.truth, batches=list("xy" * 28 + "yxyx"))
    by_batch = result(data, "m", ["ab"["xy".index(batch)] for batch in data.batches])
    assert "not significantly better than chance" in headline([data], [by_batch])
    assert "completely confounded in d" in verdict("xy" * 15 + "xz" * 15)["remarks"][0]


def test_controls_never_lead():
    hits = np.arange(60) < 58
    records = [
        result(DATA, "keeps-all", answers(DATA, hits), controls=[hits] * 2, n_genes=500),
        result(DATA, "majority", "a" * 60, kind="majority"),
        result(DATA, "svm", first_right(DATA, 50), n_genes=500),
    ]
    verdict = judge([DATA], records)
    assert verdict["headline"].startswith("svm, a classifier, has 83.3%")
    assert verdict["remarks"] == ["The control keeps-all does better, with 96.7%."]
    assert headline([DATA], records[:2]).startswith("No method leads")
    assert headline([DATA], [failed(DATA, "m")]).startswith("No method leads")


def test_a_biclusterer_that_always_abstains_is_no_control():
    record = result(DATA, "m", [""] * 60, kind="biclusterer", n_genes=0, keeps_every_gene=True)
    assert (
        headline([DATA], [record])
        == "m has 0.0% accuracy on d. It found no bicluster, so it made no prediction."
    )


def test_a_method_that_recovers_planted_biclusters_is_not_judged_as_a_classifier():
    data = dataset("d", DATA.truth, is_planted=True)
    record = result(
        data, "m", answers(data, GOOD), controls=[GOOD] * 20, measures={"recovery": 1.0}
    )
    assert "random genes" not in json.dumps(judge([data], [record]))


def test_the_verdict_on_all_genes_is_that_of_the_table_of_pairs():
    datasets, records = many(3, m=35)
    records += [
        result(data, "all", first_right(data, 58), kind="biclusterer", n_genes=500)
        for data in datasets
    ]
    assert results(datasets, records).wilcoxon().p_holm[0] == 0.25
    assert judge(datasets, records)["details"]["Better than all genes?"].startswith("No. ")
    assert "Better than all genes?" not in judge(datasets, records, COHORT)["details"]


def test_marks():
    records = [
        result(DATA, "skilled", answers(DATA, GOOD), controls=[POOR] * 20),
        result(DATA, "any-genes", answers(DATA, GOOD), controls=[GOOD] * 20),
        result(DATA, "guesses", answers(DATA, POOR), controls=[POOR] * 20),
        result(DATA, "worse", first_right(DATA, 0)),
    ]
    run = results([DATA], records)
    assert line(run, "skilled") == ["skilled", "95.0", "95.0", "1.5", "10", "+45.0"]
    marked = [line(run, method)[1] for method in ("any-genes", "guesses", "worse")]
    assert marked == ["95.0‡", "50.0†‡", "0.0†"]
    assert headline([DATA], records).endswith("It beats chance and random genes.")
    assert headline([DATA], records[1:]).endswith(
        "It beats chance, but is not significantly better than random genes."
    )
