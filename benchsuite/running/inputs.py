"""Loading what a command names: its plugins, methods, datasets and new samples."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from benchsuite.core.dataset import Dataset
from benchsuite.core.errors import InputError
from benchsuite.core.progress import Progress
from benchsuite.data import loading
from benchsuite.data.align import Spread, TrainingGenes, align, with_test_set
from benchsuite.data.loading import Loaded, brings_labels, require_classes, without_classes
from benchsuite.data.readers.options import OFF, LabelUse, ReadOptions
from benchsuite.data.scale import with_scale
from benchsuite.model.cohort_scope import asking_for
from benchsuite.pathways.gene_sets import symbols_of
from benchsuite.registry.methods import Method, MethodLike, method_text, resolve_method
from benchsuite.registry.registry import Registry
from benchsuite.running.options import Options, as_list


class Loader:
    """Loads a command's inputs as its options say, and tells the user what was read."""

    def __init__(self, options: Options) -> None:
        self.options, self.progress = options, Progress(options.quiet)
        self.registry = Registry(options.plugin)
        for message in self.registry.load_errors:
            self.progress.warn(message)

    def methods(self, given: Any) -> dict[str, Method]:
        """Resolve each method under each distance and strategy."""
        options, registry = self.options, self.registry
        if isinstance(given, Mapping):
            texts = [method_text(registry, function, name) for name, function in given.items()]
        else:
            texts = [method_text(registry, method) for method in as_list(given)]
        methods = [
            resolve_method(registry, *choice, options.classifier)
            for choice in product(texts, options.distance, options.strategy)
        ]
        if options.scope == "cohort":
            methods = [asking_for(options.max_biclusters, method) for method in methods]
        elif told := next((method.name for method in methods if method.is_told_classes), None):
            raise InputError(f"{told} is the ceiling of the cohort scope: it needs --scope cohort.")
        return {method.name: method for method in methods}

    def method(self, given: MethodLike) -> Method:
        """Resolve one method, for the commands that take just one."""
        if len(self.options.distance) > 1 or len(self.options.strategy) > 1:
            raise InputError("Give one distance and one strategy.")
        (method,) = self.methods([given]).values()
        return method

    def dataset(self, source: Any, use: LabelUse = "needed") -> Dataset:
        """Load one dataset to fit on."""
        whole = loading.load_one(self.registry, source, self.options.reading, use)
        require_classes(self.options.exclude_class, [whole])
        return self._announced(whole)

    def datasets(self, given: Any) -> list[Loaded]:
        """Load a run's datasets. Any test set is joined to the end of the only one."""
        loaded, excluded = self._distinct(given), self.options.exclude_class
        wholes = [each.dataset for each in loaded]
        tests = self._test_set(wholes)
        require_classes(excluded, [*wholes, *tests])
        inputs = []
        for each in loaded:
            dataset = training = self._announced(each.dataset)
            for test in tests:
                dataset = self._joined(training, without_classes(test, excluded))
            own = [label for label in excluded if any(label in d.y for d in (each.dataset, *tests))]
            n_test = len(dataset.y) - len(training.y)
            inputs.append(each._replace(dataset=dataset, excluded=own, n_test=n_test))
        return inputs

    def new_samples(self, source: Any, training: TrainingGenes, use: LabelUse) -> Dataset:
        """Load the samples that a model is to be applied to, and lay them on its genes.

        If their labels are "skipped", the options describe a training dataset too.
        """
        reading, excluded = self.options.reading, self.options.exclude_class
        if use == "skipped" and isinstance(source, str | Path):
            reading = replace(reading, batch=_column_name(reading.batch))
        elif use == "skipped":
            reading = ReadOptions(scale=reading.scale, layer=reading.layer, samples_in="rows")
        new = loading.load_new_samples(self.registry, source, training, reading, use)
        if use != "skipped":
            require_classes(excluded, [new])
            new = without_classes(new, excluded)
        size = f"{len(new.y):,} new samples; {new.n_missing:,} missing values"
        self.progress.say(f"{new.name}: {size}")
        return self._aligned(new, training)

    def _aligned(self, new: Dataset, training: TrainingGenes) -> Dataset:
        how, batch_column = self.options.align, _column_name(self.options.reading.batch)
        return align(new, training, partial(symbols_of, self.registry), how, batch_column)

    def _announced(self, whole: Dataset) -> Dataset:
        """Drop the excluded classes, settle the scale, and tell the user."""
        kept = without_classes(whole, self.options.exclude_class)
        dataset, note = with_scale(kept, self.options.preprocess)
        if note:
            dataset.caveat = f"{dataset.caveat} {note}".strip()
        self.progress.read(dataset)
        return dataset

    def _distinct(self, given: Any) -> list[Loaded]:
        """Load each dataset once, and check that `--labels` can apply to them."""
        is_pair = isinstance(given, tuple) and len(given) == 2 and np.ndim(given[0]) == 2
        loaded: dict[str, Loaded] = {}
        labelled_by_option = set()  # the samples of each such dataset
        for item in [given] if is_pair else as_list(given):
            for each in loading.load_datasets(self.registry, item, self.options.reading):
                name = each.dataset.name
                first = loaded.get(name, each)
                if first is not each and first.dataset.digest != each.dataset.digest:
                    raise InputError(f"Two different datasets are named {name!r}. Rename one.")
                loaded[name] = first._replace(sweeps={**first.sweeps, **each.sweeps})
                if not brings_labels(self.registry, item):
                    labelled_by_option.add(tuple(each.dataset.samples))

        labels = self.options.reading.labels
        if labels is not None and not labelled_by_option and self.options.test is None:
            raise InputError("--labels is for files and tables; these datasets have their own.")
        is_ordered = str(labels).lower().endswith(".cls") or isinstance(labels, list | np.ndarray)
        if is_ordered and len(labelled_by_option) > 1:
            raise InputError(
                "These labels go by position, and the datasets' samples differ. "
                "Run each with its own labels, then merge the results with `benchsuite report`."
            )
        return list(loaded.values())

    def _test_set(self, training: Sequence[Dataset]) -> list[Dataset]:
        """Load the test set, if there is one, with the options that can apply to it too."""
        source, reading = self.options.test, self.options.reading
        if source is None:
            return []
        if len(training) > 1:
            raise InputError("--test goes with one training dataset, not several.")
        # A column's name serves both sets; labels and groups given by position or by id do not.
        labels, has_columns = self.options.test_labels, not brings_labels(self.registry, source)
        if labels is None and reading.labels is not None and has_columns:
            labels = _column_name(reading.labels)
            if labels is None or Path(labels).is_file():
                raise InputError("--labels labels the training set: give --test-labels as well.")
        groups, batch = (
            column if has_columns or column == OFF else None
            for column in map(_column_name, (reading.groups, reading.batch))
        )
        reading = replace(reading, labels=labels, groups=groups, batch=batch)
        return [loading.load_one(self.registry, source, reading)]

    def _joined(self, training: Dataset, test: Dataset) -> Dataset:
        """Append a test set. Warn if it lacks genes, or seems to be in other units."""
        self.progress.read(test)
        test = self._aligned(test, TrainingGenes.of(training))
        joined = with_test_set(training, test, _column_name(self.options.reading.groups))
        if n_absent := np.isnan(test.X).all(axis=0).sum():
            share = f"{n_absent:,} of the {len(test.genes):,} genes"
            self.progress.warn(f"{test.name} lacks {share} of {training.name}.")
        if self.options.align or training.scale == "counts":  # whose depth will be removed
            return joined
        is_complete = ~np.isnan(training.X).any(axis=0)
        if Spread.of(training.X[:, is_complete]).excludes(test.X[:, is_complete]):
            self.progress.warn(
                f"{test.name} seems to be in other units than {training.name}. Unless "
                "preprocessing mends that, consider --align cohort."
            )
        return joined


def _column_name(given: Any) -> str | None:
    """Give the column that `groups` or `batch` names, unless it gives the values themselves."""
    return given if isinstance(given, str) else None
