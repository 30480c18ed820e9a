"""Fold tasks on this machine: in this process, or in worker processes."""

import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Generator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, ProcessPoolExecutor, wait
from itertools import islice

from confclass.experiment.execution.fold import FoldResult, RunError, run_fold
from confclass.experiment.planning.tasks import FoldInputs, Task

Finished = Generator[tuple[Task, FoldResult], None, None]

# A forked worker starts in milliseconds and shares the data. Forking is safe only on Linux; elsewhere a
# worker spends seconds importing the libraries.
START_METHOD = "fork" if sys.platform == "linux" else "spawn"
_WORTH_WORKERS = {"fork": 1.0, "spawn": 8.0}  # seconds of work left

_inputs: list[FoldInputs] = []  # in a worker


def in_process(inputs: list[FoldInputs], tasks: list[Task]) -> Finished:
    for task in tasks:
        yield task, run_fold(inputs[task.dataset], task.repeat, task.fold)


def as_needed(inputs: list[FoldInputs], tasks: list[Task], jobs: int) -> Finished:
    """Starts in this process, and turns to workers once the pace so far says that they would pay."""
    start, worth = time.perf_counter(), _WORTH_WORKERS[START_METHOD]
    for done, finished in enumerate(in_process(inputs, tasks), 1):
        yield finished
        spent, left = time.perf_counter() - start, len(tasks) - done
        # The first folds are slow for their own reasons, so a very short sample is not believed.
        if left > 1 and spent > worth / 5 and spent / done * left > worth:
            yield from in_workers(inputs, tasks[done:], jobs)
            return


def in_workers(inputs: list[FoldInputs], tasks: list[Task], jobs: int) -> Finished:
    jobs = min(jobs, len(tasks))
    others = set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context(START_METHOD), _start_worker, (inputs,))
    waiting = iter(tasks)
    running: dict[Future[FoldResult], Task] = {}
    try:
        while True:
            running |= {pool.submit(_run, task): task for task in islice(waiting, 3 * jobs - len(running))}
            if not running:
                return
            done, _ = wait(running, return_when=FIRST_COMPLETED)
            for future in sorted(done, key=lambda future: future.exception() is not None):
                yield running[future], future.result()
                del running[future]
    except BrokenExecutor:
        raise RunError("A worker was killed or crashed. If memory ran out, lower --jobs.") from None
    finally:
        if running:  # the pool would wait for folds that nobody will collect
            for worker in set(multiprocessing.active_children()) - others:
                worker.kill()
        pool.shutdown(cancel_futures=True)


def _start_worker(inputs: list[FoldInputs]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches every process; the parent answers it
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    _inputs[:] = inputs


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run(task: Task) -> FoldResult:
    return run_fold(_inputs[task.dataset], task.repeat, task.fold)
