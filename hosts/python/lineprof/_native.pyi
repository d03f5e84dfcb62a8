from collections.abc import Callable
from os import PathLike
from typing import Self, TypeVar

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


class Span:
    def finish(self) -> None:
        """Ends it, as the end of a `with` block does."""

    def __enter__(self) -> Self: ...
    def __exit__(self, *exception: object) -> None: ...


class region:
    """Under the `wrapped` option, a `with` block that is recorded."""

    def __enter__(self) -> Self: ...
    def __exit__(self, *exception: object) -> None: ...


class record:
    """A `with` block that starts and stops, or is a region of a recording."""

    def __init__(self, **options: _Value | list[str]) -> None: ...
    def __enter__(self) -> Self: ...
    def __exit__(self, *exception: object) -> None: ...

    @property
    def profile(self) -> Profile:
        """What it recorded, or a snapshot of the recording that runs."""


def span(name: str, /) -> Span:
    """Begins one frame, request or job. It does nothing unless recorded."""


def start(**options: _Value | list[str]) -> None:
    """Records every thread, with the options of `lineprof run`."""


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
texts: dict[str, bytes]
def follow_environment(awaits_main: bool, /) -> None: ...
def wake() -> None: ...
def describe_option(
    index: int, /
) -> tuple[str, int, str | None, str] | None: ...
