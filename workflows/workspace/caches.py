"""What a workspace keeps in memory. The caches belong to it, and go when it goes."""

import threading
from collections.abc import Callable, Hashable
from contextlib import nullcontext
from functools import wraps
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar

from cachetools import LRUCache

P = ParamSpec("P")
T = TypeVar("T")


class StampedCache:
    """A thread-safe LRU cache. Each value has a stamp: the state that it was derived from."""

    def __init__(self, size: int) -> None:
        self._entries: LRUCache[Hashable, tuple[object, Any]] = LRUCache(size)
        self._lock = threading.Lock()
        self.computing = threading.Lock()

    def get(self, key: Hashable, stamp: object = None, default: Any = None) -> Any:
        with self._lock:
            entry = self._entries.get(key)
        return entry[1] if entry and entry[0] == stamp else default

    def put(self, key: Hashable, value: object, stamp: object = None) -> None:
        with self._lock:
            self._entries[key] = stamp, value

    def setdefault(self, key: Hashable, value: T) -> T:
        with self._lock:
            stored: T = self._entries.setdefault(key, (None, value))[1]
        return stored

    def discard(self, key: Hashable) -> None:
        with self._lock:
            self._entries.pop(key, None)


class Caches:
    def __init__(self) -> None:
        self._by_name: dict[Hashable, StampedCache] = {}

    def named(self, name: Hashable, size: int) -> StampedCache:
        return self._by_name.get(name) or self._by_name.setdefault(name, StampedCache(size))

    def clear(self) -> None:
        self._by_name = {}


class _HasCaches(Protocol):
    caches: Caches


W = TypeVar("W", bound=_HasCaches)
_MISSING = object()


def cached(
    size: int, stamp: Callable[..., object] | None = None, *, once: bool = False
) -> Callable[[Callable[Concatenate[W, P], T]], Callable[Concatenate[W, P], T]]:
    """Keep a function's results in the workspace that is its first argument.

    `stamp` gets the same arguments. A result is computed again when its stamp has changed.
    With `once`, a thread waits for another that is computing a result, and takes that.
    """

    def decorate(function: Callable[Concatenate[W, P], T]) -> Callable[Concatenate[W, P], T]:
        @wraps(function)
        def lookup(workspace: W, /, *args: P.args, **kwargs: P.kwargs) -> T:
            cache, key = workspace.caches.named(function, size), (*args, *kwargs.items())
            # Taken first, so that a change during the computation outdates its result.
            current = stamp(workspace, *args, **kwargs) if stamp else None
            result: T = cache.get(key, current, _MISSING)
            if result is _MISSING:
                with cache.computing if once else nullcontext():
                    result = cache.get(key, current, _MISSING)
                    if result is _MISSING:
                        result = function(workspace, *args, **kwargs)
                        cache.put(key, result, current)
            return result

        return lookup

    return decorate
