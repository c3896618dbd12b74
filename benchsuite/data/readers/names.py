"""Looking up names and gene ids, and what the name of a row or column says about its content."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Collection, Iterable, Sequence
from difflib import get_close_matches

import numpy as np

from benchsuite.core.arrays import Indices, Mask
from benchsuite.core.errors import InputError, listing, unknown

_NUMBERED = r"[ _.-]?(id|name|no|num|number|#|code|barcode|identifier|symbol)s?"
_FROM_GEO = r"([:.]ch1)?"  # as GEOquery names a characteristic
SAMPLE_ID = rf"(sample|patient|subject|case)s?({_NUMBERED})?|barcode"
GENE_ID = (
    r"(((entrez|ensembl)[ _.]?)?gene|probe[ _]?(set)?|feature|entrez|ensembl|hugo|transcript)s?"
    rf"({_NUMBERED})?|id_ref|target_id|symbol"
)
ID = rf"{SAMPLE_ID}|{GENE_ID}|row({_NUMBERED})?|ids?|names?|index|accession"
_PERSON = "(patient|donor|subject|individual|participant)"
PATIENT = rf"(_?{_PERSON}|(.*[ _.-])?({_PERSON}|case|pt|mouse|animal){_NUMBERED}){_FROM_GEO}"
BATCH = rf".*batch({_NUMBERED})?{_FROM_GEO}"
PATIENT_OR_BATCH = f"{PATIENT}|{BATCH}"
SYMBOL = r"((gene|hugo|hgnc|mgi|pr_gene)[ _.-]?)?symbols?|(external_)?(gene|feature)[ _.-]?names?"
DESCRIPTION = r"(gene[ _.])?(description|title)"
# Columns that stand beside the samples and may hold numbers.
GENE_ANNOTATION = (
    r"chr(om|omosome)?|start|end|strand|((gene|exon|effective)[ _.]?)?length|gc[ _.]?content"
    r"|(entrez|ncbi)[ _.]?(gene)?[ _.]?(id)?|gene[ _.]?id"
)
DETECTION = r"(.*[ _.])?detection[ _.]?p.?val.*"  # Illumina puts one beside each sample
# Reads that HTSeq, STAR and featureCounts could give to no gene.
COUNTER_SUMMARY = (
    r"(__|X__)?(no_feature|ambiguous|too_low_aQual|not_aligned|alignment_not_unique)"
    r"|N_(unmapped|multimapping|noFeature|ambiguous)|Unassigned_\w+"
)
# As R, Excel, cBioPortal and the GDC write it. "None" is left out: it is often a treatment.
MISSING_FIELD = (
    r"na|n/a|#n/a|<na>|nan|null|\?|'?--|not (available|reported)"
    r"|\[(not \w+|unknown|discrepancy|pending)\]"
)
NO_PATIENT = (
    r"unknown|unk|none|missing|not[ _]\w+|undetermined|unassigned|n\.[ad]\.?|[-.?/_"
    "\N{EN DASH}\N{EM DASH}]+"
)
# Whole words, since AGER, ID1, OS9 and BMI1 are genes. A longer phrase is more likely to describe
# a gene, as "Tumor necrosis factor" and "Type II collagen" do, unless it is about time.
NOT_A_GENE = (
    r"(age|time|days|months|years|survival|os|pfs|dfs|rfs)([ _.(]+[a-z].*)?"
    r"|(sex|gender|race|weight|height|bmi|batch|plate|site|stage|grade|gleason|event|status|outcome"
    r"|relapse|response|treatment|diagnosis|disease|tumou?r|class|label|target|group|type|subtype"
    r"|cluster|condition|phenotype|sample|patient|subject|id|index|total|sum|mean|average)"
    r"([ _.(]+[a-z]\S*( \(.*)?|id)?|y|unnamed: \d+"
)
NOT_A_SAMPLE = r"(grand )?total|sum|mean|median|average"
MAXQUANT_VALUES = ("LFQ intensity ", "Reporter intensity corrected ", "Intensity ")  # best first
# Ids themselves, unlike the headers above.
A_PROBE = r".+_at|ilmn_\d+|a_\d+_p\d+|cg\d{8}"
A_GENE = A_PROBE + r"|ens[a-z]*[gt]\d{11}.*|[nx][mr]_\d+.*|hsa-.+|.+\|\d+|(g|gene|probe)[ _]?\d+"
A_SAMPLE = r"(gsm|[sed]rr)\d+.*|(tcga|gtex)[.-].+|.+\.[bs]am|(s|sample|patient)[ _]?\d+"
A_TCGA_PATIENT = r"TCGA[.-]\w\w[.-]\w{4}"
A_COMMON_SYMBOL = r"a1bg|a2m|actb|gapdh|b2m|tp53|egfr|myc|esr1|krt\d+|(rp[ls]|col|slc|znf)\d+\w*"
_ENSEMBL_VERSION = re.compile(r"^(ENS[A-Z]*\d{11})\.\d+")


def is_like(pattern: str, name: str) -> bool:
    """Tell whether the whole name matches the pattern, in any case."""
    return bool(re.fullmatch(pattern, name, re.IGNORECASE))


def are_like(pattern: str, names: Collection[str], excepting: Sequence[str] = ()) -> Mask:
    """Mark the names that match the whole pattern in any case, but no wildcard of `excepting`."""
    import pyarrow as pa
    import pyarrow.compute as pc

    found = pc.match_substring_regex(pa.array(list(names), pa.string()), f"(?i)^({pattern})$")
    is_match: Mask = np.array(found, dtype=bool)
    return is_match & ~picked_by(excepting, names)


def gene_likeness(ids: list[str]) -> int:
    """Return 1 if the ids look like genes, -1 if they look like samples, and otherwise 0."""
    if are_like(A_SAMPLE, ids).sum() > len(ids) / 2:
        return -1
    if are_like(A_GENE, ids).sum() > len(ids) / 2 or are_like(A_COMMON_SYMBOL, ids).sum() >= 2:
        return 1
    return 0


def picked_by(wildcards: Sequence[str], names: Collection[str]) -> Mask:
    """Mark the names that the wildcards of a flag such as `--ignore` or `--keep` pick."""
    patterns = (re.escape(wildcard.strip()) for wildcard in wildcards)
    pattern = "|".join(patterns).replace(r"\*", ".*").replace(r"\?", ".")
    return are_like(pattern, names) if wildcards else np.zeros(len(names), bool)


def find(wanted: str, names: Iterable[str]) -> int | None:
    """Find the position of a name. Outer spaces do not matter, nor does case unless it decides."""
    wanted, folded = wanted.strip(), wanted.strip().casefold()
    alike = {i: name for i, name in enumerate(names) if name.casefold() == folded}
    found = [i for i in alike if alike[i] == wanted] or list(alike)
    if len(found) > 1:
        raise InputError(f"{len(found)} fields are named {wanted!r}. Rename all but one.")
    return found[0] if found else None


def find_or_refuse(wanted: str, names: Collection[str], what: str) -> int:
    """Find the position of a name, or raise an error that offers the nearest ones."""
    if (position := find(wanted, names)) is None:
        raise unknown(what, wanted, filter(None, names))
    return position


def near_miss(samples: Sequence[str], ids: Sequence[str]) -> str:
    """Write a sentence that shows two ids that nearly match, if any do."""
    candidates = [name for name in ids[:2000] if 1 < len(name) < 200]
    for sample in samples[:5]:
        inside = [name for name in candidates if name in sample or sample in name]
        if close := inside or get_close_matches(sample[:200], candidates, 1, 0.7):
            return f" {listing([sample])} nearly matches {listing([max(close, key=len)])}."
    return ""


def told_apart(names: Iterable[str]) -> list[str]:
    """Put a number after each repeat of a name: `age`, `age (2)`."""
    counts: Counter[str] = Counter()
    numbered = []
    for name in names:
        counts[name] += 1
        numbered.append(name if counts[name] == 1 else f"{name} ({counts[name]})")
    return numbered


def match_genes(wanted: Iterable[str], available: Iterable[str]) -> Indices:
    """Find the position of each wanted gene among the available ones, or -1 where it is absent.

    Repeated ids are paired in order of appearance. An Ensembl id also matches another version of
    itself, or none, if each side has only one version of it.
    """
    wanted = list(map(str, wanted))
    positions: dict[str, deque[int]] = defaultdict(deque)
    for position, gene in enumerate(available):
        positions[str(gene)].append(position)
    ours, theirs = _only_versions(set(wanted)), _only_versions(positions)
    renamed = {ours[bare]: theirs[bare] for bare in ours.keys() & theirs.keys()}
    queues = (positions[renamed.get(gene, gene)] for gene in wanted)
    return np.array([queue.popleft() if queue else -1 for queue in queues], dtype=np.intp)


def _only_versions(genes: Iterable[str]) -> dict[str, str]:
    """Map each id without its version to the full id, where there is just one."""
    versions = defaultdict(list)
    for gene in genes:
        versions[_ENSEMBL_VERSION.sub(r"\1", gene)].append(gene)
    return {bare: ids[0] for bare, ids in versions.items() if len(ids) == 1}
