"""Work that may hang, and so gets a thread that nobody waits for: not a pool, and not an exit."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future
from threading import Thread
from typing import TypeVar

T = TypeVar("T")


async def in_own_thread(work: Callable[[], T]) -> T:
    def do() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    future: Future[T] = Future()
    future.set_running_or_notify_cancel()
    Thread(target=do, daemon=True).start()
    return await asyncio.wrap_future(future)
