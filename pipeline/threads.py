import contextvars
import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import Future, wait


def in_background[Result](work: Callable[[], Result], *, after: float = 0) -> Future[Result]:
    """Start `work` on a daemon thread. An executor's threads would hold up Ctrl-C until every call returned."""
    future: Future[Result] = Future()

    def run() -> None:
        if after:
            time.sleep(after)
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=contextvars.copy_context().run, args=(run,), daemon=True).start()
    return future


def side_by_side[Item, Result](
    work: Callable[[Item], Result], items: Iterable[Item], *, at_once: int = 16
) -> list[Result]:
    """The results in the items' order. A failure is raised only after the rest have finished, so none is lost."""
    slots = threading.Semaphore(at_once)

    def start(item: Item) -> Future[Result]:
        slots.acquire()
        future = in_background(lambda: work(item))
        future.add_done_callback(lambda _: slots.release())
        return future

    futures = [start(item) for item in items]
    wait(futures)
    return [future.result() for future in futures]
