"""Python 3.11 reports no call while its hooks are off."""

import functools
from collections.abc import Callable

from ._native import wake


def make_waker(function: Callable[..., object]) -> Callable[..., object]:
    @functools.wraps(function)
    def waker(*words: object, **named: object) -> object:
        wake()
        return function(*words, **named)
    return waker
