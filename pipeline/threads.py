import contextvars
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future, wait

SECONDS_TO_SEND = 0.3  # Work in the background would hold up a request that is on its way out.


def in_background[Result](work: Callable[[], Result]) -> Future[Result]:
    """Start `work` on a daemon thread. An executor's threads would hold up Ctrl-C until every call returned."""
    future: Future[Result] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=contextvars.copy_context().run, args=(run,), daemon=True).start()
    return future


def meanwhile[Result](work: Callable[[], Result]) -> Callable[[], Result]:
    """Do `work` while the caller waits for a request that it is about to send, or once it asks for the result."""
    wanted = threading.Event()

    def when_due() -> Result:
        wanted.wait(SECONDS_TO_SEND)
        return work()

    def result() -> Result:
        wanted.set()
        return future.result()

    future = in_background(when_due)
    return result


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
