"""Load compiled kernels from disk without starting the compiler."""

from typing import Any

from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys


class QuickCache(FunctionCache):
    """Numba's own cache, less the ``refresh`` that it runs before loading anything.

    That imports everything Numba can compile, SciPy's linear algebra included, and is half of the
    wait for a first answer. Finished machine code needs only the runtime. If a kernel is not on
    disk, the compiler runs ``refresh`` for itself.
    """

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        return super().load_overload(sig, target_context.subtarget(refresh=lambda: None))
