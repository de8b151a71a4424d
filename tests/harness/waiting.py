import time
from typing import Callable, TypeVar

T = TypeVar("T")

PATIENCE_SECONDS = 30.0  # Only a failing test waits this long.


def wait_until(condition: Callable[[], T | None], what: str = "", timeout: float = PATIENCE_SECONDS) -> T:
    """Calls condition until it gives something true, and returns that."""
    deadline = time.monotonic() + timeout
    pause = 0.002
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {timeout} s for {what or 'a condition'}; last saw {result!r}")
        time.sleep(pause)
        pause = min(pause * 1.5, 0.05)
    return result
