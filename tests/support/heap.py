"""A `malloc` and a `free` for compiled kernels, which count and which poison."""

import ctypes

from odsgen.compiler.execution import linking, returning

POISON = 0xA5
_GUARD = 16


class Heap:
    """It never gives memory out twice, so a late read sees poison and a late write spoils it."""

    def __init__(self, monkeypatch):
        self.live, self.freed, self.faults = {}, [], []
        self.allocations = self.peak = 0
        self._functions = {
            "malloc": ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_size_t)(self._malloc),
            "free": ctypes.CFUNCTYPE(None, ctypes.c_void_p)(self._free),
        }
        usual = linking.host_address

        def address(name, libraries=()):
            own = self._functions.get(name)
            return ctypes.cast(own, ctypes.c_void_p).value if own else usual(name)

        monkeypatch.setattr(linking, "host_address", address)
        monkeypatch.setattr(returning._Allocation, "_free", self._free)

    def _malloc(self, size):
        block = ctypes.create_string_buffer(
            bytes([POISON]) * (size + _GUARD), size + _GUARD
        )
        self.live[ctypes.addressof(block)] = block
        self.allocations += 1
        self.peak = max(self.peak, len(self.live))
        return ctypes.addressof(block)

    def _free(self, address):
        if (block := self.live.pop(address, None)) is None:
            self.faults.append("memory was freed that was not allocated")
            return
        ctypes.memset(block, POISON, len(block) - _GUARD)
        self.freed.append(block)

    def check(self):
        """All must be freed by now. Gives how many blocks there were: in all, and at once."""
        is_spoilt = any(set(block.raw) != {POISON} for block in self.freed)
        found = self.faults, len(self.live), is_spoilt
        counts = self.allocations, self.peak
        self.live, self.freed, self.faults = {}, [], []
        self.allocations = self.peak = 0
        assert found == ([], 0, False), "faults, leaks, and writes out of place"
        return counts
