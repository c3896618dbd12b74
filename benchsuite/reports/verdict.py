"""The result in a few sentences. It is about one method, the leaderboard's `subject`."""

from statistics import fmean
from typing import NamedTuple

from benchsuite.reports.escaping import label
from benchsuite.reports.wording import counted, ordinal, p_clause, percent, points, series, span
from benchsuite.statistics import claims
from benchsuite.statistics.claims import Margin
from benchsuite.statistics.leaderboard import Group, Leaderboard, Standing
from benchsuite.statistics.scores import ENOUGH_SHUFFLES

_ROOM_FOR_NAMES = 70  # characters of a list in the headline; the details name every method


class Verdict(NamedTuple):
    """The words that sum up a run."""

    headline: str  # where the subject stands, and whether it beats chance and random genes
    remarks: list[str]  # what else a reader of the headline should know, most important first
    details: dict[str, str]  # question -> answer


def verdict(leaderboard: Leaderboard) -> Verdict:
    """Word the result of a run."""
    subject = leaderboard.subject
    sentences = []
    if subject not in leaderboard.own and leaderboard.own:
        sentences.append(_lacks_scores(leaderboard, leaderboard.own[0]))
    if subject is None:
        reason = "only controls were" if leaderboard.groups[Group.CONTROLS] else "none was"
        sentences.append(f"No method leads: {reason} scored on every dataset.")
    else:
        sentences += [_place(leaderboard, subject), _against_luck(leaderboard, subject)]
    details = _details(leaderboard, subject)
    return Verdict(" ".join(filter(None, sentences)), _remarks(leaderboard, subject), details)


def _name(standing: Standing) -> str:
    return label(standing.method, 48)


def _lacks_scores(leaderboard: Leaderboard, standing: Standing) -> str:
    failures = [result.failure for result in standing.results.values() if result.failure]
    among = f"of {counted(len(leaderboard.datasets), 'dataset')}"
    if failures:
        cause = label(failures[0].message, 80)
        return f"{_name(standing)} is not ranked: it failed on {len(failures)} {among} ({cause})."
    return f"{_name(standing)} is not ranked: it has no score on {len(standing.gaps)} {among}."


def _place(leaderboard: Leaderboard, subject: Standing) -> str:
    name = _name(subject)
    first, *others = leaderboard.compared
    where = f"{len(leaderboard.compared)} datasets" if others else label(first)
    score = f"{_score_of(leaderboard, subject)} on {where}"
    if leaderboard.group_of(subject) == Group.CEILING:
        return f"{name} is given the labels, so it is not ranked; it has {score}."
    if leaderboard.group_of(subject) == Group.UNRANKED:
        return f"{name} is not ranked, since it lacks {leaderboard.measure.words}; it has {score}."
    rivals = leaderboard.rivals(subject)
    if not rivals:
        role = ", a classifier," if subject.kind == "classifier" else ""
        return f"{name}{role} has {score}."
    field = counted(len(rivals) + 1, str(subject.kind))
    if (place := leaderboard.place(subject)) > 1:
        opening = f"is {ordinal(place)} of {field}"
    elif leaderboard.mean(rivals[0]) == leaderboard.mean(subject):
        opening = f"shares the lead of {field}"
    else:
        opening = f"leads the {field}"
    return f"{name} {opening} with {score}{_against_rivals(leaderboard, subject, rivals)}."


def _against_rivals(leaderboard: Leaderboard, subject: Standing, rivals: list[Standing]) -> str:
    if not leaderboard.pairs:
        return "; one dataset allows no test of that measure"
    clauses = []
    for verb, outcome in (("beats", "better"), ("trails", "worse")):
        others = [rival for rival in rivals if leaderboard.versus(subject, rival) == outcome]
        if len(others) == len(rivals) > 1:
            clauses.append(f"significantly {verb} all the others")
        elif others:
            clauses.append(f"significantly {verb} {series([*map(_name, others)], _ROOM_FOR_NAMES)}")
    if clauses:
        return f"; it {', and '.join(clauses)}"
    whom = "any of them" if len(rivals) > 1 else _name(rivals[0])
    excuse = " on so few datasets" if leaderboard.has_too_few_datasets(subject, rivals[0]) else ""
    return f", but does not differ significantly from {whom}{excuse}"


def _against_luck(leaderboard: Leaderboard, subject: Standing) -> str:
    """Say whether the subject beats chance and random genes, where that is what it is judged by."""
    if _is_judged_by_truth(leaderboard):
        return ""
    if nothing := _found_nothing(subject):
        return nothing
    chance, random = leaderboard.over_chance[subject], leaderboard.over_random.get(subject)
    relation = _relation(chance)
    words = f"{relation} chance"
    if random and _relation(random) == relation:
        words += " or random genes" if " not " in relation else " and random genes"
    elif random:
        conjunction = "and" if random.wins == chance.wins else "but"
        words += f", {conjunction} {_relation(random)} random genes"
    main = leaderboard.main_measure
    return f"It {words}." if leaderboard.measure == main else f"In {main.words}, it {words}."


def _is_judged_by_truth(leaderboard: Leaderboard) -> bool:
    """Tell whether planted biclusters rank the methods, so that classifying is beside the point."""
    return leaderboard.is_planted and not leaderboard.measure.is_accuracy


def _found_nothing(standing: Standing) -> str:
    """Say that a method never made a prediction, if so."""
    scores = standing.scores.values()
    if any(score.abstained < 1 for score in scores):
        return ""
    if any(score.n_genes for score in scores):
        return (
            "Its biclusters hold every sample, so they tell no patient apart and predict nothing."
        )
    return "It found no bicluster, so it made no prediction."


def _relation(margin: Margin) -> str:
    if margin.is_untested:
        return "needs --permutations to be tested against"
    if margin.wins:
        return "beats"
    return "is significantly worse than" if margin.loses else "is not significantly better than"


def _remarks(leaderboard: Leaderboard, subject: Standing | None) -> list[str]:
    remarks = []
    if (asked := leaderboard.run.manifest.rank_by) not in (None, leaderboard.measure.name):
        remarks.append(f"No result has {asked}, so {leaderboard.measure.words} ranks the methods.")
    if confounded := _confounded_datasets(leaderboard):
        remarks.append(
            f"Class and batch are completely confounded in {series(confounded, 30)}: "
            "every batch holds one class."
        )
    elif subject and _is_chance_raised_by_batches(subject):
        level = percent(fmean(score.chance for score in subject.scores.values()))
        remarks.append(f"Class goes with batch, which raises its chance level to {level}%.")
    if subject is None:
        return remarks
    others = [standing for standing in leaderboard.own if standing is not subject]
    if others and subject in leaderboard.own:
        places = [_brief_place(leaderboard, standing, subject) for standing in others]
        remarks.append(f"Of your other methods, {series(places, 80)}.")
    return remarks + _better_elsewhere(leaderboard, subject)


def _brief_place(leaderboard: Leaderboard, standing: Standing, subject: Standing) -> str:
    if standing not in leaderboard.contenders:
        return f"{_name(standing)} is not ranked"
    among = "" if standing.kind == subject.kind else f" among {standing.kind}s"
    return f"{_name(standing)} is {ordinal(leaderboard.place(standing))}{among}"


def _is_chance_raised_by_batches(standing: Standing) -> bool:
    gaps = [s.chance - s.largest_class_score for s in standing.scores.values() if s.dataset.batches]
    return sum(gaps) / len(standing.scores) >= 0.02


def _better_elsewhere(leaderboard: Leaderboard, subject: Standing) -> list[str]:
    """Name the best biclusterer, classifier and control, each if it is ahead of the subject."""
    measure, ours = leaderboard.measure, leaderboard.mean(subject)
    sentences: dict[str, str] = {}
    for standing in leaderboard.standings:
        theirs = leaderboard.mean(standing)
        if ours is None or theirs is None or measure.merit(theirs) <= measure.merit(ours):
            continue
        role = "control" if standing.is_control else str(standing.kind)
        name, score = _name(standing), measure.amount(theirs)
        if leaderboard.group_of(standing) == Group.CEILING:
            sentences.setdefault("ceiling", f"The {role} {name}, given the labels, has {score}.")
        elif role == subject.kind:
            sentences.setdefault(role, f"{name} leads with {score}.")
        else:
            sentences.setdefault(role, f"The {role} {name} does better, with {score}.")
    return list(sentences.values())


def _details(leaderboard: Leaderboard, subject: Standing | None) -> dict[str, str]:
    """Give the evidence behind the headline, as questions that each get one answer."""
    found: dict[str, str] = {}
    all_genes = [s for s in leaderboard.groups[Group.CONTROLS] if not s.is_guess]
    if subject:
        for standing in dict.fromkeys([subject, *leaderboard.own]):
            if standing in leaderboard.contenders and leaderboard.rivals(standing):
                found |= _is_it_the_best(leaderboard, standing)
        if not _is_judged_by_truth(leaderboard) and not _found_nothing(subject):
            found["Better than chance?"] = _chance(leaderboard, subject)
            if subject in leaderboard.over_random:
                found["Better than random genes?"] = _random(leaderboard, subject)
            # In the cohort scope the gene budget cuts that control to a few random genes.
            if all_genes and leaderboard.protocol.scope == "class":
                found |= _all_genes(leaderboard, subject, all_genes[0])
    elif all_genes:
        found["Why a control?"] = f"Every gene was kept by {_names(all_genes)}."
    if left_out := _left_out(leaderboard):
        found["What is not ranked?"] = left_out
    return found


def _score_of(leaderboard: Leaderboard, standing: Standing) -> str:
    """Write "71.2% mean accuracy". A method that lacks the ranking measure gives the main one."""
    is_lacking = leaderboard.mean(standing) is None
    measure = leaderboard.main_measure if is_lacking else leaderboard.measure
    value = measure.amount(leaderboard.mean(standing, measure.name))
    words = f"mean {measure.words}" if len(leaderboard.datasets) > 1 else measure.words
    if measure.unit == "%" and measure.higher_is_better:
        return f"{value} {words}"
    return f"{words} {value}" + ("" if measure.higher_is_better else " (lower is better)")


def _confounded_datasets(leaderboard: Leaderboard) -> list[str]:
    """List the datasets in which every batch holds one class."""
    return [
        name
        for name, data in leaderboard.run.datasets.items()
        if data.batches
        and len(set(zip(data.batches, data.truth, strict=True))) == len(set(data.batches))
    ]


def _names(standings: list[Standing]) -> str:
    return series([standing.method for standing in standings])


def _is_it_the_best(leaderboard: Leaderboard, subject: Standing) -> dict[str, str]:
    rivals = leaderboard.rivals(subject)
    question = f"Is {subject.method} the best {subject.kind}?"
    if not leaderboard.pairs:
        words = leaderboard.measure.words
        return {question: f"Not tested. One dataset gives one value of {words} for each method."}
    ahead, beaten, level = (
        [rival for rival in rivals if leaderboard.versus(subject, rival) == outcome]
        for outcome in ("worse", "better", "unclear")
    )
    sentences = ["Too close to call." if level else "Yes."]
    if ahead:
        sentences = ["No.", f"It significantly trails {_names(ahead)}."]
    if beaten:
        sentences.append(f"It significantly beats {_names(beaten)}.")
    if level:
        sentences.append(f"It does not differ significantly from {_names(level)}.")
    test = "Wilcoxon's across datasets" if leaderboard.is_across_datasets else "McNemar's"
    pair = leaderboard.pair(subject, rivals[0])
    assert pair is not None
    sentences.append(f"The test is {test}, corrected for {counted(pair.n_corrected, 'pair')}.")
    if leaderboard.has_too_few_datasets(subject, rivals[0]):
        sentences.append(f"With only {len(leaderboard.compared)} datasets it can separate none.")
    elif level and not leaderboard.is_across_datasets:
        sentences.append("On one dataset, a lead counts only if its holder also beats chance.")
    return {question: " ".join(sentences)}


def _answer(margin: Margin) -> str:
    if margin.is_untested:
        return (
            f"Not tested: this run needs --permutations {ENOUGH_SHUFFLES} or more to confirm a win."
        )
    if margin.wins:
        return "Yes."
    if margin.loses:
        return "No, significantly worse."
    return "Not significantly." if margin.difference > 0 else "No."


def _gap(margin: Margin, bar: str) -> str:
    side = "below" if margin.difference < 0 else "above"
    p = "" if margin.is_untested else f" (corrected {p_clause(margin.p)})"
    return f"{percent(abs(margin.difference))} points {side} {bar}{p}"


def _chance(leaderboard: Leaderboard, subject: Standing) -> str:
    margin = leaderboard.over_chance[subject]
    scores, words = list(subject.scores.values()), leaderboard.main_measure.words
    level = percent(fmean(score.chance for score in scores))
    if any(score.is_chance_raised for score in scores):
        chance = "what its predictions score on shuffled labels"
    elif leaderboard.protocol.scope == "cohort":
        chance = "one over the number of classes"
    else:
        chance = "always guessing the largest class"
    sentences = [
        _answer(margin),
        f"Chance, {chance}, is {level}%. The {words} of {subject.method} is {_gap(margin, 'it')}.",
    ]
    if any(score.dataset.batches for score in scores):
        sentences.append("Labels are shuffled within batches, so reading the batch is no skill.")
    if confounded := _confounded_datasets(leaderboard):
        sentences.append(
            f"Class and batch are completely confounded in {series(confounded)}: every batch holds "
            "one class, so no method can tell biology from batch there."
        )
    if len(scores) > 1 and not margin.is_untested:
        wins = sum(claims.over_chance([score]).wins for score in scores)
        sentences.append(
            f"Singly and uncorrected, {wins} of the {len(scores)} datasets show a win."
        )
    return " ".join(sentences) + _winners(leaderboard, subject, leaderboard.over_chance, "chance")


def _random(leaderboard: Leaderboard, subject: Standing) -> str:
    margin = leaderboard.over_random[subject]
    p = "" if margin.is_untested else f", corrected {p_clause(margin.p)}"
    return (
        f"{_answer(margin)} Against the same biclusters on random genes, {subject.method} has a "
        f"lift of {points(margin.difference)} points (95% interval {span(margin.interval)}{p})."
        + _winners(leaderboard, subject, leaderboard.over_random, "random genes")
    )


def _all_genes(leaderboard: Leaderboard, subject: Standing, control: Standing) -> dict[str, str]:
    """Answer from the table of pairs, if that has a test of these two."""
    if (pair := leaderboard.pair(subject, control)) is None or leaderboard.measure.unit != "%":
        return {}
    lead = pair.difference if pair.method == subject.method else -pair.difference
    margin = Margin(lead, pair.p_holm)
    gap = _gap(margin, f"the control {control.method}")
    text = f"{_answer(margin)} The {leaderboard.measure.words} of {subject.method} is {gap}."
    if leaderboard.has_too_few_datasets(subject, control):
        text += " So few datasets can show no difference."
    return {"Better than all genes?": text}


def _winners(
    leaderboard: Leaderboard, subject: Standing, margins: dict[Standing, Margin], bar: str
) -> str:
    """Say which of the rest of the subject's group clear the same bar."""
    group = leaderboard.groups[leaderboard.group_of(subject)]
    others = [standing for standing in group if standing in margins and standing is not subject]
    if not others or any(margins[standing].is_untested for standing in others):
        return ""
    winners = [standing for standing in others if margins[standing].wins]
    if not winners:
        return f" No other method is significantly above {bar}."
    if len(winners) == len(others) > 1:
        every = f"All {len(others)}" if len(others) > 2 else "Both"
        return f" {every} other methods are significantly above {bar}."
    verb = "are" if len(winners) > 1 else "is"
    return f" Of the others, {_names(winners)} {verb} significantly above {bar}."


def _left_out(leaderboard: Leaderboard) -> str:
    sentences, words = [], leaderboard.measure.words
    if n_lacking := len(leaderboard.conditions) - len(leaderboard.compared):
        sentences.append(f"No method has {words} on {counted(n_lacking, 'dataset')}.")
    if unranked := leaderboard.groups[Group.UNRANKED]:
        sentences.append(f"Without {words} on some or all datasets: {_names(unranked)}.")
    if incomplete := leaderboard.groups[Group.INCOMPLETE]:
        sentences.append(f"Failed or not run on some dataset: {_names(incomplete)}.")
    return " ".join(sentences)


def on_the_halves(leaderboard: Leaderboard) -> list[str]:
    """Say whether the lead on one half of the datasets carries over to the other."""
    subject = leaderboard.subject
    if not leaderboard.halves or not subject or subject not in leaderboard.contenders:
        return []
    first, second = leaderboard.halves
    order = {h: leaderboard.places(subject, leaderboard.suites[h]) for h in (first, second)}
    if len(order[first]) < 2:
        return []
    sentences = []
    for standing in order[first]:
        name, place = standing.short_name, {half: order[half][standing].number for half in order}
        led, other = sorted(place, key=place.__getitem__)
        if place[other] == 1:
            sentences.append(f"{name} is first on both {first} and {second}.")
        elif place[led] == 1:
            leader, best = next(iter(order[other].items()))
            behind = abs(best.mean - order[other][standing].mean)
            gap = leaderboard.measure.difference().amount(behind).lstrip("+")
            sentences.append(
                f"{name}'s lead on {led} does not carry over to {other}, where it is "
                f"{ordinal(place[other])}, {gap} behind {leader.short_name}."
            )
        elif standing is subject:
            both = series([f"{ordinal(place[half])} on {half}" for half in place])
            sentences.append(f"{name} is {both}.")
    return sentences
