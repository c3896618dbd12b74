"""What a run stores. Every score and picture is derived from these records alone."""

from itertools import zip_longest
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from benchsuite.core.protocol import Protocol

FORMAT = 3

Status = Literal["ok", "failed", "timeout"]
# The last two are guesses that the harness makes without looking at any expression value.
MethodKind = Literal["biclusterer", "classifier", "majority", "batch"]


class Failure(Struct, kw_only=True):
    """Why a method has no result: what went wrong, in which plugin and fold."""

    status: Status = "failed"
    plugin: str
    fold: str
    message: str
    traceback: str = ""


class Repeat(Struct, kw_only=True, omit_defaults=True):
    """One seed's outcome. Per-sample lists follow `DatasetInfo.samples`."""

    seed: int
    predicted: list[str]  # "" for an abstention
    n_genes: list[int]
    # Samples x sorted training classes. Higher is likelier, and a sample's scores sum to 1.
    class_scores: list[list[float]] = []
    picks: list[str] = []  # per sample, the setting that tuning chose
    control_hits: list[float] = []  # per sample, the share of random controls that were right
    control_scores: list[float] = []  # each random control's `Protocol.main_measure`
    measures: dict[str, float] = {}  # from the hook; absent where one does not apply


class LuckCheck(Struct, kw_only=True, omit_defaults=True):
    """What it takes to tell a cross-validated score from luck. docs/calibration.md explains it.

    Scores are in the protocol's main measure.
    """

    chance: float  # the mean score on shuffled labels; 0 for a test set, or if the thirds failed
    inflation: float  # how many times a binomial's variance the score has on shuffled labels
    score: float | None = None  # on the thirds, where those stand in for the protocol's folds
    lift: float | None = None  # less the lift on shuffled labels; None if that needs no correction


class Cost(Struct, kw_only=True):
    """What one fit on all training samples takes, in units that carry from machine to machine."""

    time: float  # as a multiple of the yardstick's, a fixed NumPy job
    memory: float | None  # the peak that it adds, as a multiple of the matrix; None if unknown


class FoundBicluster(Struct, kw_only=True):
    """A bicluster from the first seed's fit on all training samples."""

    label: str  # the class that it was found in; "" in the cohort scope
    genes: list[int]  # into `DatasetInfo.genes`; those that set its samples apart most come first
    samples: list[int]  # into `DatasetInfo.training_samples`
    coherence: dict[str, float | None]  # msr, smsr, virtual_error; None where undefined


class Heatmap(Struct, kw_only=True):
    """Some genes in every training sample, z-scored by gene.

    They are the first genes of the first biclusters, or a classifier's most used genes.
    """

    genes: list[int]
    values: list[list[float]]  # genes x `DatasetInfo.training_samples`


class MethodResult(Struct, kw_only=True, omit_defaults=True):
    """One method on one dataset."""

    dataset: str
    method: str
    kind: MethodKind
    failure: Failure | None = None
    # Summed over workers; work shared with other methods counts in each. None if not measured.
    seconds: float | None = None
    cost: Cost | None = None
    repeats: list[Repeat] = []  # only one if every seed would give the same
    luck: LuckCheck | None = None
    is_told_classes: bool = False  # a biclusterer that was given the labels, as a ceiling
    is_abridged: bool = False  # as in a reference, which keeps few genes and no bicluster
    keeps_every_gene: bool = False  # of those that preprocessing left, in every fold
    grid: dict[str, float] = {}  # each setting's main measure, untuned: the best is optimistic
    permuted: list[float] = []  # the main measure under each shuffle of the labels
    genes: list[int] = []  # every gene that some fold used, by share and then by separation
    gene_shares: list[float] = []  # the share of folds and seeds that used each of `genes`
    gene_separations: list[float] = []  # the share of each one's variance that lies between classes
    biclusters: list[FoundBicluster] = []
    heatmap: Heatmap | None = None
    measures: dict[str, float] = {}  # only in format 1; each repeat now has its own

    @property
    def status(self) -> Status:
        return self.failure.status if self.failure else "ok"


class DatasetInfo(Struct, kw_only=True, omit_defaults=True):
    """A dataset without its expression values."""

    name: str
    digest: str
    genes: list[str]
    symbols: list[str] = []  # per gene, "" where unknown; empty if none is known
    samples: list[str]  # those that are predicted
    truth: list[str]
    units: list[int]  # per sample; copies, and the samples of one group, share a number
    batches: list[str] = []  # per sample; empty if the data has none
    training_samples: list[str]  # the same as `samples`, except with an external test set
    training_labels: list[str]
    is_planted: bool = False
    n_missing: int
    source: str
    caveat: str
    citation: str

    def symbol(self, gene: int) -> str:
        """Give a gene's symbol, or "" if it is unknown."""
        return self.symbols[gene] if self.symbols else ""

    def with_names_of(self, other: "DatasetInfo") -> "DatasetInfo":
        """Add the gene names that only `other` has. A reference leaves most of them empty."""
        genes, symbols = (
            [own or theirs for own, theirs in zip_longest(*pair, fillvalue="")]
            for pair in ((self.genes, other.genes), (self.symbols, other.symbols))
        )
        return replace(self, genes=genes, symbols=symbols)

    def require_whole(self, result: MethodResult, method: str) -> None:
        """Raise ValueError unless a result covers exactly these samples, classes and genes."""
        if (result.dataset, result.method) != (self.name, method):
            raise ValueError(f"it holds {result.method!r} on {result.dataset!r}")
        if not result.repeats and not result.failure:
            raise ValueError("it has no predictions")
        labels = {"", *self.training_labels, *self.truth}
        for repeat in result.repeats:
            optional = len(repeat.class_scores), len(repeat.picks), len(repeat.control_hits)
            for length in (len(repeat.predicted), len(repeat.n_genes), *filter(None, optional)):
                if length != len(self.samples):
                    raise ValueError(f"it covers {length} samples, not {len(self.samples)}")
            if foreign := set(repeat.predicted) - labels:
                raise ValueError(f"it predicts {min(foreign)!r}, which is no class of that dataset")
        if result.genes and not 0 <= min(result.genes) <= max(result.genes) < len(self.genes):
            raise ValueError("it uses genes that the dataset lacks")


class MeasureInfo(Struct, kw_only=True):
    """What a measure means, and which way is better."""

    summary: str
    higher_is_better: bool | None  # None if it only describes, as a count does


class Manifest(Struct, kw_only=True):
    """How a run was made: the content of run.json."""

    format: int
    computed_in_format: int | None = None  # if older; some measures were defined otherwise then
    commands: list[str]  # the command line that repeats the run; several after a merge
    protocol: Protocol = Protocol()
    # The other options of `benchsuite.run`, among them plugin (a list), timeout and gene_sets.
    configuration: dict[str, Any]
    rank_by: str | None = None  # None for the default
    methods: list[str]  # in the order asked for
    datasets: dict[str, str]  # name -> `DatasetInfo.digest`, in the order asked for
    # The text of each sweep -> each of its datasets -> that dataset's values of the swept
    # parameters, among which "seed" can be.
    sweeps: dict[str, dict[str, dict[str, Any]]] = {}
    suites: dict[str, list[str]] = {}  # the registered suites that lie wholly in the run
    measures: dict[str, MeasureInfo] = {}
    versions: dict[str, str]  # Python, benchsuite and the libraries that do arithmetic
    plugins: dict[str, dict[str, str]]  # name -> provider, version, source (a hash)
    citations: dict[str, str]  # plugin name -> what to cite
    # The arguments of `benchsuite.run` that give one dataset, and one method, on its own.
    dataset_arguments: dict[str, dict[str, Any]] = {}
    method_arguments: dict[str, dict[str, Any]] = {}


class Run(Struct, kw_only=True):
    """Everything in a results folder. An interrupted or merged run can lack some results."""

    manifest: Manifest
    datasets: dict[str, DatasetInfo]
    results: list[MethodResult]

    @property
    def costs(self) -> dict[str, dict[str, Cost]]:
        """The costs that were measured, by dataset and method."""
        costs: dict[str, dict[str, Cost]] = {}
        for result in self.results:
            if result.cost:
                costs.setdefault(result.dataset, {})[result.method] = result.cost
        return costs
