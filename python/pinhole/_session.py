"""Owns a pinhole_renderer, and lets one thread at a time use it.

Slow calls run on a thread of the session's own, while the caller waits in Python. So Ctrl+C takes effect at
once, even while a driver compiles, and no KeyboardInterrupt can get lost in a callback from C. Progress and
messages come back through a queue, and are handled on the caller's thread.
"""

import atexit
import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from ctypes import c_void_p
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from pinhole._errors import Error
from pinhole._library import Answer, LogCallback, Message, c, report

Progress = Callable[[float, int], object]
Work = Callable[[c_void_p, "Job"], None]
_Result = TypeVar("_Result")

_WAKE_SECONDS = 0.05  # a signal that another thread receives does not end a wait
_WARNING = 1


class Job:
    """A slow call. Its events are ("message", Message), ("progress", its arguments) and ("done", failure)."""

    def __init__(self, work: Work) -> None:
        self.work = work
        self.begun = threading.Event()
        self.events: SimpleQueue[tuple[str, Any]] = SimpleQueue()
        self.answer = Answer.CONTINUE
        self.abandoned = False

    def on_progress(self, context: object, fraction: float, samples: int) -> int:
        self.events.put(("progress", (fraction, samples)))
        return Answer.CANCEL if self.abandoned else self.answer

    def wait(self, progress: Progress | None) -> None:
        """Warnings come last, since a filter may turn them into errors. A slow callback skips reports."""
        warnings: list[Message] = []
        latest = None
        while True:
            try:
                event, value = self.events.get(timeout=_WAKE_SECONDS)
            except Empty:
                continue
            if event == "progress":
                latest = value
            elif event == "message" and value[0] == _WARNING:
                warnings.append(value)
            elif event == "message":
                report([value])
            if progress and latest and (event == "done" or self.events.empty()):
                if progress(*latest) is False:
                    self.answer = max(self.answer, Answer.FINISH)
                latest = None
            if event == "done":
                report(warnings)
                if value:
                    raise value
                return


class Session:
    def __init__(self) -> None:
        if _exiting.is_set() and threading.current_thread() is not threading.main_thread():
            raise Error("the interpreter is exiting")
        self.closed = False
        self._process = os.getpid()
        self._handle = c_void_p()
        self._turn = threading.Lock()  # held while the handle is in use
        self._queue: SimpleQueue[Job | None] = SimpleQueue()
        self._jobs: set[Job] = set()
        self._inside: set[int] = set()  # the threads that are in a call
        self._deliver: Callable[[tuple[str, Any]], None] = lambda event: None
        self._log = LogCallback(lambda context, level, line: self._deliver(("message", (level, line))))
        self._thread = threading.Thread(target=self._serve, name="pinhole", daemon=True)
        c.pinhole_renderer_create(self._log, None, self._handle)
        _sessions.add(self)
        self._thread.start()

    def _serve(self) -> None:
        self._inside.add(threading.get_ident())  # a finalizer that the collector runs here must not wait
        while self._job_run(self._queue.get()):
            pass
        with self._turn:
            c.pinhole_renderer_destroy(self._handle)
        del self._log
        _sessions.discard(self)

    def _job_run(self, job: Job | None) -> bool:
        if job is None:
            return False
        failure = None
        with self._turn:
            self._deliver = job.events.put
            job.begun.set()
            try:
                if not job.abandoned:
                    job.work(self._handle, job)
            except Exception as raised:
                failure = raised.with_traceback(None)
        del job.work  # and with it all that it holds, before the caller goes on
        job.events.put(("done", failure))
        return True

    def _open_check(self) -> None:
        if self.closed:
            raise Error("the renderer is closed")

    def _admit(self) -> int:
        """Returns this thread's id. The callers use a bare `finally`, which Ctrl+C cannot slip past."""
        self._open_check()
        if os.getpid() != self._process:
            raise Error("a renderer cannot be used in a forked process; use multiprocessing's 'spawn' method")
        if threading.get_ident() in self._inside:
            raise Error("the renderer is in the middle of a call; its callback may only cancel or close it")
        return threading.get_ident()

    def quick(self, work: Callable[[c_void_p], Any]) -> Any:
        """Gives the handle to `work` on this thread, once it is free, and returns the result."""
        events: list[tuple[str, Any]] = []
        thread = self._admit()
        try:
            self._inside.add(thread)
            with self._turn:
                self._open_check()
                self._deliver = events.append
                result = work(self._handle)
        finally:
            self._inside.discard(thread)
        report(message for _, message in events)
        return result

    def _submit(self, job: Job) -> None:
        self._jobs.add(job)
        self._queue.put(job)
        self._open_check()  # or else the job may lie behind the end of the queue

    def _abandon(self, job: Job) -> None:
        job.abandoned = True
        self._jobs.discard(job)

    def slow(self, work: Work, progress: Progress | None = None) -> None:
        """Runs `work` on the session's thread. It must hold on to all the memory that it passes to C."""
        job, thread = Job(work), self._admit()
        try:
            self._inside.add(thread)
            self._submit(job)
            job.wait(progress)
        finally:
            self._inside.discard(thread)
            self._abandon(job)

    def ahead(self, orders: Iterable[tuple[Work, _Result]]) -> Generator[_Result, None, None]:
        """Runs each work as `slow` does, and yields its result once the next has begun. So the device is kept
        busy, and whatever the caller then does to the renderer comes after that next work."""
        waiting: deque[tuple[Job, _Result]] = deque()

        def first_finish() -> _Result:
            waiting[0][0].wait(None)
            while not waiting[-1][0].begun.wait(_WAKE_SECONDS):
                pass
            job, result = waiting.popleft()
            self._abandon(job)
            return result

        try:
            for work, result in orders:
                self._admit()
                waiting.append((Job(work), result))
                self._submit(waiting[-1][0])
                if len(waiting) > 1:
                    yield first_finish()
            if waiting:
                self._admit()
                yield first_finish()
        finally:
            for job, _ in waiting:
                self._abandon(job)

    def cancel(self) -> None:
        for job in list(self._jobs):
            job.answer = Answer.CANCEL

    def close(self) -> None:
        """Takes no lock and does not wait, so that it is safe in the collector and in a signal handler."""
        self.closed = True
        self.cancel()
        self._queue.put(None)

    def join(self) -> None:
        """Waits until a closed session has freed everything, unless this thread is in one of its calls."""
        if os.getpid() == self._process and threading.get_ident() not in self._inside:
            while self._thread.is_alive():
                self._thread.join(_WAKE_SECONDS)


_sessions: set[Session] = set()
_exiting = threading.Event()


@atexit.register
def _all_close() -> None:
    """A driver that is still at work would crash when the C library runs its destructors.

    A script that Ctrl+C has ended need not wait, because Python then ends by that signal, and runs none.
    """
    _exiting.set()
    sessions = list(_sessions)
    for session in sessions:
        session.close()
    if not isinstance(getattr(sys, "last_value", None), KeyboardInterrupt) or hasattr(sys, "ps1"):
        for session in sessions:
            session.join()
