"""Calling plugins: with seeded generators, on inputs that they cannot spoil for others.

An outside plugin gets a private copy of each input, and one held-out sample at a time. Built-in
plugins skip both precautions, since the tests hold that they need neither.
"""

# ruff: noqa: NPY002  (the global generator is the subject here)

import random
import time
import zlib
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from cachetools import LRUCache
from numpy.random import mtrand

from benchsuite.core.arrays import Labels, Matrix, read_only
from benchsuite.core.bicluster import Bicluster
from benchsuite.core.watch import Watch
from benchsuite.registry.plugin import Call

_Value = TypeVar("_Value")


def generator(seed: int, purpose: str) -> np.random.Generator:
    """Make a generator from the seed and a name alone, so that no fold or worker changes it."""
    return np.random.default_rng([seed, zlib.crc32(purpose.encode(errors="replace"))])


def are_built_in(calls: Iterable[Call]) -> bool:
    """Tell whether all these calls are to plugins that come with benchsuite."""
    return all(call.plugin.is_built_in for call in calls)


def guarded(call: Call, value: Any) -> Any:
    """Protect a value from the plugin that is given it: read-only, and copied for an outside one.

    The flag alone is not enough, because LAPACK ignores it.
    """
    is_array = isinstance(value, np.ndarray)
    if not call.plugin.is_built_in:
        value = value.copy() if is_array else deepcopy(value)
    return read_only(value) if is_array else value


def held_out_blocks(call: Call, n_samples: int) -> list[slice]:
    """Divide held-out samples into calls: one each for an outside plugin, lest they be pooled."""
    if call.plugin.is_built_in:
        return [slice(n_samples)]
    return [slice(i, i + 1) for i in range(n_samples)]


@dataclass
class Cached:
    """A value in a `Cache`, and the methods whose running time already includes it."""

    value: Any
    seconds: float
    charged_to: set[str]


# By the work's key and its seed, which is None if the work is the same under every seed.
CacheEntries = dict[tuple[Hashable, int | None], Cached]


class Cache:
    """Keeps work that several folds, seeds or methods share.

    `recent` holds this process's latest values, up to a total `size` of `capacity`. `received`
    holds those that other workers computed.
    """

    def __init__(self, capacity: int, size: Callable[[Any], int] = lambda _: 1) -> None:
        self.recent: LRUCache[tuple[Hashable, int | None], Cached]
        self.recent = LRUCache(capacity, lambda cached: size(cached.value))
        self.received: CacheEntries = {}


class Caller:
    """Calls plugins under one seed, and notes whether the seed made any difference."""

    def __init__(self, seed: int, watch: Watch) -> None:
        self.seed, self.watch = seed, watch
        self._has_used_seed = False

    @property
    def has_used_seed(self) -> bool:
        """Whether a random number was drawn. If not, every seed would give the same results."""
        return self._has_used_seed

    def use_seed(self) -> int:
        """Return the seed, for a random choice that the results will depend on."""
        self._has_used_seed = True
        return self.seed

    def call(self, call: Call, *inputs: Any, purpose: str = "") -> Any:
        """Call a plugin on guarded inputs. If it takes `rng`, that is seeded for `purpose`."""
        inputs = tuple(guarded(call, value) for value in inputs)
        if not call.plugin.takes("rng"):
            return _consumed(call(*inputs))
        rng = generator(self.seed, purpose or call.plugin.kind)
        fresh = rng.bit_generator.state
        result = _consumed(call(*inputs, rng=rng))
        has_spawned = getattr(rng.bit_generator.seed_seq, "n_children_spawned", 0) > 0
        if has_spawned or rng.bit_generator.state != fresh:
            self.use_seed()
        return result

    def bicluster(
        self, call: Call, X: Matrix, purpose: str, y: Labels | None = None
    ) -> list[Bicluster]:
        """Call a biclusterer, check what it returns, and drop any empty bicluster.

        The labels `y` are passed on only to one that `is_told_classes`.
        """
        inputs = (X, y) if call.plugin.is_told_classes else (X,)
        with self.seeded_call(call, purpose):
            found = self.call(call, *inputs, purpose=purpose)
            if not isinstance(found, Iterable) or isinstance(found, str):
                raise TypeError(f"expected a list of Bicluster, not {type(found).__name__}")
            biclusters = [checked_bicluster(call, bicluster, X) for bicluster in found]
        return [bicluster for bicluster in biclusters if bicluster]

    @contextmanager
    def seeded_call(self, call: Call, purpose: str = "") -> Iterator[None]:
        """Watch a call into a plugin. `np.random` and `random` are seeded for it, then restored."""
        with self.watch.calling(call.name):
            if call.plugin.is_built_in:
                yield
                return
            seed = zlib.crc32(f"{self.seed} {purpose}".encode(errors="replace"))
            numpy_source, python_state = mtrand.get_bit_generator(), random.getstate()
            mtrand.set_bit_generator(np.random.MT19937(0))
            _seed_globals(seed)
            first_draws = np.random.random(), random.random()
            _seed_globals(seed)
            try:
                yield
                if (np.random.random(), random.random()) != first_draws:
                    self.use_seed()
            finally:
                mtrand.set_bit_generator(numpy_source)
                random.setstate(python_state)

    def build(self, call: Call, **supplied: Any) -> Any:
        """Get a fresh estimator from a factory, with every `random_state` in it seeded."""
        if call.plugin.takes("rng"):  # it can keep the generator and draw later
            supplied["rng"] = generator(self.use_seed(), call.name)
        estimator = deepcopy(call(**supplied))  # a factory may hand out one object again and again
        if not hasattr(estimator, "fit"):
            raise TypeError(f"expected a scikit-learn estimator, not {type(estimator).__name__}")
        if hasattr(estimator, "get_params") and "random_state" not in call.arguments:
            names = [name for name in estimator.get_params() if name.endswith("random_state")]
            if names:
                seeds = generator(self.use_seed(), call.name).integers(2**31, size=len(names))
                estimator.set_params(**dict(zip(names, seeds.tolist(), strict=True)))
        return estimator

    def cached(self, cache: Cache, key: Hashable, compute: Callable[["Caller"], _Value]) -> _Value:
        """Take a value from the cache, or compute it. Each method that uses it pays its time."""
        for seed in (None, self.seed):
            if found := cache.received.get((key, seed)) or cache.recent.get((key, seed)):
                break
        else:
            own, start = Caller(self.seed, self.watch), time.perf_counter()
            found = Cached(compute(own), time.perf_counter() - start, {self.watch.method})
            seed = self.seed if own.has_used_seed else None
            with suppress(ValueError):  # larger than the whole cache
                cache.recent[key, seed] = found
        if seed is not None:
            self.use_seed()
        if self.watch.method not in found.charged_to:
            found.charged_to.add(self.watch.method)
            self.watch.seconds[self.watch.method] += found.seconds
        value: _Value = found.value
        return value


def for_each_seed(
    seeds: Sequence[int], watch: Watch, work: Callable[[Caller], _Value]
) -> list[_Value]:
    """Do some work under each seed, or only under the first if it draws no random number."""
    first = Caller(seeds[0], watch)
    values = [work(first)]
    if first.has_used_seed:
        values += [work(Caller(seed, watch)) for seed in seeds[1:]]
    return values


def of_seed(values: Sequence[_Value], position: int) -> _Value:
    """Pick one seed's value from those of `for_each_seed`, where a lone one stands for all."""
    return values[position if len(values) > 1 else 0]


def checked_bicluster(call: Call, bicluster: object, X: Matrix) -> Bicluster:
    """Check that a plugin returned a bicluster within `X`.

    An outside plugin's is copied, since it may have reassigned the indices, or do so later.
    """
    if not isinstance(bicluster, Bicluster):
        raise TypeError(f"expected a list of Bicluster, not of {type(bicluster).__name__}")
    try:
        bicluster.check_bounds(*X.shape)
        if not call.plugin.is_built_in:
            bicluster = Bicluster(bicluster.genes, bicluster.samples)
            bicluster.check_bounds(*X.shape)
    except ValueError as flaw:
        raise ValueError(f"in a bicluster that it returned, {flaw}") from None
    return bicluster


def _consumed(result: Any) -> Any:
    """Run a generator function to its end: it works, and draws, only as it is consumed."""
    return list(result) if isinstance(result, Iterator) else result


def _seed_globals(seed: int) -> None:
    np.random.seed(seed)
    random.seed(seed)
