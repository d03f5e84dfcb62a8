from collections.abc import Callable
from os import PathLike
from typing import TypeVar

_Path = str | bytes | PathLike[str] | PathLike[bytes]
_Value = bool | float | _Path
_Function = TypeVar("_Function", bound=Callable[..., object])

__version__: str


class Profile:
    def listing(self, **settings: _Value | list[str]) -> str:
        """The annotated source, with the settings of `lineprof report`."""

    def json(self, **settings: _Value | list[str]) -> str:
        """The figures per line and function."""

    def save(self, path: _Path, /) -> None:
        """Writes the file that `lineprof report` reads."""


def start(**options: _Value) -> None:
    """Records the calling thread, with the options of `lineprof run`."""


def stop() -> Profile:
    """Ends the recording."""


def snapshot() -> Profile:
    """Everything recorded so far. Recording goes on."""


def wrap(function: _Function, /) -> _Function:
    """Under the `wrapped` option, only such functions are recorded."""


def pause() -> None: ...
def resume() -> None: ...
def running() -> bool: ...


# For the package's own use.
def follow_environment() -> None: ...
def run(path: bytes, /) -> bool: ...
def describe_option(
    index: int, /
) -> tuple[str, int, str | None, str] | None: ...
