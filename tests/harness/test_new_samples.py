"""`--test`, `predict`, the estimator and `Discovery.score` treat new samples alike."""

import io

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array

import benchsuite
from benchsuite import Bicluster, Dataset, InputError
from benchsuite.core.protocol import Protocol
from benchsuite.core.watch import Watch
from benchsuite.evaluation.cross_validate import train
from benchsuite.model.fitted import Model
from benchsuite.model.problem import Problem
from benchsuite.registry.methods import method_text, resolve_method
from benchsuite.registry.registry import Registry
from tests.harness.support import predicted, run

GENES = np.array([f"G{i}" for i in range(200)])
IS_FIRST, IS_SECOND = np.arange(80) < 20, (np.arange(80) >= 20) & (np.arange(80) < 45)
CLASSES = np.select([IS_FIRST, IS_SECOND], ["first", "second"], "rest")


def cohort(seed, **options):
    """Two subgroups, raised on genes 0 to 29 and 30 to 59."""
    X = np.random.default_rng(seed).normal(8, 0.5, (80, 200))
    X[IS_FIRST, :30] += 2
    X[IS_SECOND, 30:60] += 2
    samples = [f"{seed}-{i}" for i in range(80)]
    return Dataset(X, CLASSES, GENES, samples, f"cohort{seed}", **{"scale": "log", **options})


def counted(seed, depth=1.0):
    means = np.random.default_rng(9).lognormal(6, 0.5, 200) * 2 ** (cohort(seed).X - 8)
    return cohort(seed).replace(
        X=np.random.default_rng(seed).poisson(depth * means), scale="counts"
    )


def modules(X):
    means = [X[:, start : start + 30].mean(axis=1) for start in (0, 30)]
    cuts = [(own.min() + own.max()) / 2 for own in means]
    return [Bicluster(range(30 * i, 30 * i + 30), means[i] > cuts[i]) for i in (0, 1)]


def members(discovery, new, **options):
    table = discovery.score(new, **options)
    return table.member.to_numpy().reshape(2, -1), table.activity.to_numpy().reshape(2, -1)


def discover(data, **options):
    return benchsuite.discover(data, modules, resamples=0, quiet=True, **options)


def blanked(data, genes):
    return data.replace(X=np.where(np.isin(np.arange(200), genes), np.nan, data.X))


def without(data, genes):
    return data.subset(genes=~np.isin(np.arange(200), genes))


@pytest.mark.filterwarnings("ignore:.*lacks")
def test_on_counts_an_absent_gene_and_a_blank_one_mean_the_same():
    discovery, shallow, lost = discover(counted(0)), counted(1, depth=0.2), range(0, 30, 3)
    placed, activities = members(discovery, blanked(shallow, lost))
    assert placed.tolist() == [IS_FIRST.tolist(), IS_SECOND.tolist()]
    assert np.allclose(members(discovery, without(shallow, lost))[1], activities)
    assert np.allclose(members(discovery, shallow)[1], activities, atol=0.3)


def test_a_biclusters_own_counts_cannot_be_normalised():
    with pytest.raises(InputError, match="cannot be scaled"):
        discover(counted(0)).score(counted(1).subset(genes=slice(30)))


def test_samples_cannot_be_scaled_on_a_few_of_their_genes():
    with pytest.raises(InputError, match="cannot be normalised"):
        discover(cohort(0), preprocess="standard").score(cohort(1).subset(genes=slice(60)))


def test_a_bicluster_that_lacks_its_genes_does_not_block_the_others():
    with pytest.warns(UserWarning, match="lacks 25 of the 60 genes"):
        placed, activities = members(discover(cohort(0)), without(cohort(1), range(25)))
    assert np.isnan(activities[0]).all()
    assert placed.tolist() == [[False] * 80, IS_SECOND.tolist()]
    with pytest.raises(InputError, match="lacks 55 of the 60 genes"):
        discover(cohort(0)).score(without(cohort(1), range(55)))


@pytest.mark.parametrize(
    ("method", "options"),
    [("s2n-knn", {}), ("svm", {"preprocess": "standard"}), (modules, {"scope": "cohort"})],
)
def test_every_interface_scores_samples_that_lack_a_gene_alike(method, options):
    training, new = cohort(0), cohort(1)
    table = benchsuite.predict(training, without(new, [3]), method, quiet=True, **options)
    assert (table.predicted == CLASSES).mean() > 0.6
    results = run(training, method, test=without(new, [3]), features="activity", **options)
    assert predicted(results) == table.predicted.tolist()
    model = benchsuite.BiclusterClassifier(method, scale="log", **options).fit(training.X, CLASSES)
    scores = model.predict_proba(blanked(new, [3]).X)
    assert np.allclose(scores.max(axis=1), table.confidence, atol=1e-4)
    assert np.allclose(scores, results.run.results[0].repeats[0].class_scores)


def test_samples_that_name_no_batch_are_a_new_one_everywhere():
    training, new = cohort(0, batches=["x", "y"] * 40), cohort(1)
    options = {"preprocess": "remove-batch"}
    table = benchsuite.predict(training, new, "svm", quiet=True, **options)
    assert table.predicted.tolist() == CLASSES.tolist()
    assert predicted(run(training, "svm", test=new, **options)) == CLASSES.tolist()
    model = benchsuite.BiclusterClassifier("svm", **options)
    model.fit(training.X, CLASSES, batches=training.batches)
    assert model.predict(new.X).tolist() == CLASSES.tolist()
    with pytest.warns(UserWarning, match="new one"):
        assert members(discover(training, **options), new)[0][0].tolist() == IS_FIRST.tolist()


def test_sparse_new_samples_are_read():
    new = csr_array(cohort(1).X)
    assert benchsuite.predict(cohort(0), new, "svm", quiet=True).predicted.tolist() == [*CLASSES]
    assert members(discover(cohort(0)), new)[0][0].tolist() == IS_FIRST.tolist()


def other_platform(data):
    rng = np.random.default_rng(5)
    return data.replace(X=data.X * rng.uniform(0.5, 2, 200) + rng.normal(0, 2, 200))


def test_another_platform_is_refused_until_it_is_aligned():
    training, new = cohort(0), other_platform(cohort(1))
    with pytest.raises(InputError, match="--align cohort"):
        benchsuite.predict(training, new, modules, scope="cohort", quiet=True)
    with pytest.raises(InputError, match="--align cohort"):
        discover(training).score(new.subset(samples=[0]))
    for align, is_right in (("cohort", True), ("none", False)):
        table = benchsuite.predict(training, new, modules, scope="cohort", align=align, quiet=True)
        assert (table.predicted == CLASSES).all() == is_right
        results = run(training, modules, scope="cohort", test=new, align=align)
        assert (results.scores.accuracy[0] == 1) == is_right
    assert members(discover(training), new, align="cohort")[0][0].tolist() == IS_FIRST.tolist()
    with pytest.raises(InputError, match="at least 10 samples"):
        discover(training).score(new.subset(samples=slice(5)), align="cohort")


def test_one_subgroup_or_one_patient_of_the_same_platform_is_not_refused():
    discovery, new = discover(cohort(0)), cohort(1)
    assert members(discovery, new.subset(samples=IS_FIRST))[0][0].all()
    for row in range(0, 80, 8):
        assert members(discovery, new.subset(samples=[row]))[0][0, 0] == IS_FIRST[row]


@pytest.mark.parametrize(("training", "new"), [(counted(0), cohort(1)), (cohort(0), counted(1))])
def test_alignment_crosses_scales(training, new):
    with pytest.raises(InputError, match="scale"):
        benchsuite.predict(training, new, "svm", quiet=True)
    table = benchsuite.predict(training, new, "svm", align="cohort", quiet=True)
    assert table.predicted.tolist() == CLASSES.tolist()


def test_probes_of_another_array_are_matched_by_symbol():
    new = cohort(1)
    probes = [f"{i}_at" for i in range(400)]
    twice = np.hstack([new.X[:, ::-1] + 0.1, new.X - 0.1])
    on_array = new.replace(X=twice, genes=probes, symbols=[*GENES[::-1], *GENES])
    discovery = discover(cohort(0, symbols=GENES))
    assert np.allclose(members(discovery, on_array)[1], members(discovery, new)[1])


@pytest.mark.parametrize("data", [counted(0), cohort(0, batches=["x", "y"] * 40)])
def test_a_saved_model_places_alike_and_holds_no_patient(data):
    registry, file = Registry(), io.BytesIO()
    steps = ("remove-batch", "standard") if data.batches is not None else ()
    problem = Problem.of(data, Protocol(scope="cohort", preprocess=steps), registry)
    model = train(problem, resolve_method(registry, method_text(registry, modules)), Watch()).model
    model.save(file)
    loaded = Model.load(io.BytesIO(file.getvalue()), registry)
    ours, theirs = (
        each.place(each.preprocess("new", data.X[:9], problem.batches(np.arange(9)), None, Watch()))
        for each in (model, loaded)
    )
    assert np.array_equal(ours[0], theirs[0])
    assert all(
        len(data.y) not in array.shape for array in np.load(io.BytesIO(file.getvalue())).values()
    )


def test_discover_hides_the_files_order_from_a_plugin():
    def first_rows(X):
        return [Bicluster(range(100, 110), range(20))]

    found = benchsuite.discover(cohort(0), first_rows, resamples=0, quiet=True)
    assert found.associations.q.min() > 0.05


@pytest.mark.parametrize(
    "function",
    [
        benchsuite.load_dataset,
        benchsuite.markers,
        lambda data, **options: benchsuite.predict(data, cohort(1), **options),
    ],
)
def test_a_mistyped_class_is_refused(function):
    with pytest.raises(InputError, match="Did you mean 'first'"):
        function(cohort(0), exclude_class="frist")


def test_excluding_a_class_needs_classes():
    with pytest.raises(InputError, match="Name their column"):
        benchsuite.discover(pd.DataFrame(cohort(0).X), exclude_class="normal", quiet=True)


def test_the_scale_that_is_asked_for_overrules_a_datasets():
    assert benchsuite.load_dataset(counted(0), scale="log").scale == "log"
    as_logs = run(counted(0).replace(scale="log"), "all-genes").run.results[0].repeats
    assert run(counted(0), "all-genes", scale="log").run.results[0].repeats == as_logs


def test_samples_of_an_unknown_patient_are_not_one_patient():
    groups = np.array([f"P{i // 2}" for i in range(80)])
    groups[:6] = "-"
    assert run(cohort(0), "majority", groups=groups).run.datasets["cohort0"].units[:8] == [
        *range(7),
        6,
    ]


def test_a_scaled_or_filled_copy_of_the_training_samples_is_no_test_set():
    data = cohort(0)
    with pytest.raises(InputError, match="copies of training samples"):
        run(data, "svm", test=other_platform(data), align="cohort")
    with_gaps = data.replace(X=np.where(np.eye(80, 200) > 0, np.nan, data.X))
    with pytest.raises(InputError, match="copies of training samples"):
        run(with_gaps, "svm", test=data.subset(samples=[0, 30]))
    assert not run(data, "svm", test=cohort(1).replace(samples=data.samples)).failed


def test_a_gene_named_like_a_column_of_ids_stays_a_gene():
    training = cohort(0).replace(genes=[*GENES[:-1], "ID"])
    new = pd.DataFrame(cohort(1).X, columns=training.genes)
    table = benchsuite.predict(training, new, "s2n-knn", quiet=True)
    assert table["sample"].tolist() == [str(row) for row in range(80)]
    assert discover(training).score(new)["sample"].tolist()[:80] == table["sample"].tolist()


def test_a_sample_without_any_value_is_refused_and_not_labelled():
    new = cohort(1).replace(X=np.where(np.arange(80)[:, None] == 3, np.nan, cohort(1).X))
    for use in (
        lambda: benchsuite.predict(cohort(0), new, "s2n-knn", quiet=True),
        lambda: run(cohort(0), "s2n-knn", test=new),
        lambda: discover(cohort(0)).score(new),
    ):
        with pytest.raises(InputError, match="'1-3' have no value"):
            use()
