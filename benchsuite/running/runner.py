"""Carrying out a plan."""

from collections.abc import Generator, Hashable, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from importlib import import_module
from pathlib import Path

from benchsuite.core.arrays import Matrix
from benchsuite.core.kernel import on_compile
from benchsuite.core.progress import Progress
from benchsuite.core.records import Failure, MethodResult, Run
from benchsuite.core.watch import Watch
from benchsuite.evaluation.null_checks import may_keep_state, trial_fits
from benchsuite.evaluation.results import failed_result, guess_result
from benchsuite.evaluation.splits import outer_splits
from benchsuite.model.fold import Workspace
from benchsuite.model.problem import Problem
from benchsuite.registry.methods import Method
from benchsuite.running import provenance
from benchsuite.running.options import Options
from benchsuite.running.plan import Plan
from benchsuite.running.scheduling import MethodGroup, group_by_biclusterer, run_groups, run_tasks
from benchsuite.storage import folder as store
from benchsuite.workers.pool import Pool, default_jobs
from benchsuite.workers.tasks import Done, Executor, Fault, InProcess, Job, Task


def carry_out(plan: Plan, progress: Progress) -> Run:
    """Run a plan. Each result is written to the folder, if there is one, as soon as it ends."""
    run, folder = plan.run, None if plan.options.out is None else Path(plan.options.out)
    if folder and plan.options.resume:
        run = store.resume(folder, run, provenance.require_resumable)
        if run.results:
            progress.say(f"Resuming: {len(run.results)} results are already done.")
    elif folder:
        store.create(folder, run)

    done = {(result.dataset, result.method) for result in run.results}
    pending = {
        name: [method for method in plan.methods_on(name) if (name, method.name) not in done]
        for name in plan.problems
    }
    progress.start(len(done), len(done) + sum(map(len, pending.values())))
    with on_compile(progress.compiling), closing(_results(plan, pending, progress)) as results:
        for result in results:
            if folder:
                store.write_result(folder, run.manifest, result)
            run.results.append(result)
            progress.finished(result)
    return store.in_order(run)


def _results(
    plan: Plan, pending: Mapping[str, Sequence[Method]], progress: Progress
) -> Generator[MethodResult, None, None]:
    """Compute the pending methods of each dataset, and yield each result as it ends."""
    for name, methods in pending.items():
        yield from (guess_result(plan.problems[name], m) for m in methods if not m.settings)
    pending = {name: [m for m in methods if m.settings] for name, methods in pending.items()}
    options, problems = plan.options, {}
    for name, prepared in _prepared(plan, [name for name in pending if pending[name]]).items():
        if isinstance(prepared, Failure):
            yield from (failed_result(name, method, prepared) for method in pending[name])
        else:
            problems[name] = prepared

    calls = (call for method in plan.methods.values() for call in method.calls)
    if any(call.plugin.kind == "classifier" for call in calls):
        import_module("sklearn.base")  # once here, not again in each worker of each run
    job = Job(problems, plan.methods, options.timeout)
    first_trials = _first_trials(job, pending, options)
    splits = {name: outer_splits(problem, problem.codes) for name, problem in problems.items()}
    groups = [
        MethodGroup(problem, splits[name], methods, first_trials[name])
        for name, problem in problems.items()
        for methods in group_by_biclusterer(pending[name])
    ]

    def on_task(group: MethodGroup, share: float) -> None:
        progress.working(group.problem.dataset.name, list(group.running), share)

    executor: Executor
    if options.scheduler:
        from benchsuite.workers.dask import Cluster

        executor = Cluster(job, options.scheduler, progress)
    else:
        executor = _local_executor(job, options)
    with closing(executor):
        yield from run_groups(groups, executor, on_task)


def _prepared(plan: Plan, names: Sequence[str]) -> dict[str, Problem | Failure]:
    """Apply each problem's per-sample steps. Those are plugins, so they too run in a worker."""
    chains = {name: plan.problems[name].chain.without_per_sample(Watch()) for name in names}
    tasks = [Task(name, (), _apply_per_sample) for name in names if chains[name].n_done]
    prepared: dict[str, Problem | Failure] = {name: plan.problems[name] for name in names}
    job = Job(plan.problems, {}, plan.options.timeout)
    for task, reply in zip(tasks, _run_apart(job, tasks, plan.options), strict=True):
        problem, chain = plan.problems[task.dataset], chains[task.dataset]
        if isinstance(reply, Fault):
            prepared[task.dataset] = reply.failure
        else:
            prepared[task.dataset] = replace(problem, X_after_per_sample=reply.value, chain=chain)
    return prepared


def _apply_per_sample(workspace: Workspace, _: Sequence[Method]) -> Matrix:
    workspace.watch.fold = "before the folds"
    return workspace.problem.chain.apply_per_sample(workspace.problem.X, workspace.watch)


def _first_trials(
    job: Job, pending: Mapping[str, Sequence[Method]], options: Options
) -> dict[str, dict[str, Hashable]]:
    """Make one small fit of each outside plugin, to compare with the same fit later on."""
    tasks = [
        Task(name, (method.name,), trial_fits)
        for name, problem in job.problems.items()
        for method in pending[name]
        if may_keep_state(problem, method)
    ]
    trials: dict[str, dict[str, Hashable]] = {name: {} for name in job.problems}
    for task, reply in zip(tasks, _run_apart(job, tasks, options), strict=True):
        if isinstance(reply, Done):  # a fault will recur in the run, and be reported there
            trials[task.dataset] |= reply.value
    return trials


def _run_apart(job: Job, tasks: Sequence[Task], options: Options) -> list[Done | Fault]:
    """Run tasks on local workers of their own, which leave no trace in those of the run."""
    if not tasks:
        return []
    with closing(_local_executor(job, options)) as executor:
        return run_tasks(tasks, executor)


def _local_executor(job: Job, options: Options) -> Executor:
    if options.jobs == 1 and not (options.timeout or options.isolate):
        return InProcess(job)
    largest = max((problem.X.nbytes for problem in job.problems.values()), default=0)
    return Pool(job.setup, options.jobs or default_jobs(largest))
