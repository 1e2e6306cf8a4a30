"""Spread a large run over every core. Plain pipes carry the results: a process pool would need /dev/shm."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import TypeVar

from codexlint.errors import CannotRunError

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")

_JOBS_PER_WORKER = 12  # at least
_MOST_WORKERS = 60  # Windows cannot wait for many more at once


def in_parallel(
    work: Callable[[Job], Outcome], jobs: Sequence[Job], warm_up: Callable[[], object]
) -> Iterator[Outcome]:
    """Like `map`. `warm_up` loads what every worker needs, where they inherit it.

    The workers start at once, before the caller can start a thread that a fork would not survive.
    """
    # Python 3.14 no longer forks by default, and a spawned worker has to import everything again.
    start: type[BaseProcess] = multiprocessing.Process
    if sys.platform == "linux":
        start = multiprocessing.get_context("fork").Process
        warm_up()
    count = min(os.cpu_count() or 1, len(jobs) // _JOBS_PER_WORKER + 1, _MOST_WORKERS)
    workers, due = [], {}
    gc.freeze()  # or the collector would copy each page that a fork shares
    for first in range(count):
        receiver, sender = multiprocessing.Pipe(duplex=False)
        workers.append(start(target=_serve, args=(work, jobs[first::count], sender), daemon=True))
        workers[-1].start()
        sender.close()
        due[receiver] = list(reversed(range(first, len(jobs), count)))

    def in_order() -> Iterator[Outcome]:
        arrived: dict[int, Outcome] = {}
        try:
            for index in range(len(jobs)):
                while index not in arrived:
                    ready = wait([receiver for receiver in due if due[receiver]])
                    arrived |= {due[receiver].pop(): receiver.recv() for receiver in due if receiver in ready}
                    gc.freeze()  # all that arrives is kept, so searching it for garbage is wasted
                if isinstance(outcome := arrived.pop(index), Exception):
                    raise outcome
                yield outcome
        except EOFError:
            raise CannotRunError("a worker process ended before its trees were checked") from None
        finally:
            gc.unfreeze()
            for worker in workers:
                worker.terminate()
                worker.join()

    return in_order()


def _serve(work: Callable[[Job], Outcome], jobs: Sequence[Job], sender: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole group, and is the parent's to report
    threading.Thread(target=_end_with_parent, daemon=True).start()
    for job in jobs:
        try:
            sender.send(work(job))
        except Exception as error:
            sender.send(error)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
