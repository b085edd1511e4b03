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
        size, pointer = ctypes.c_size_t, ctypes.c_void_p
        self._functions = {
            "malloc": ctypes.CFUNCTYPE(pointer, size)(self._malloc),
            "calloc": ctypes.CFUNCTYPE(pointer, size, size)(self._calloc),
            "aligned_alloc": ctypes.CFUNCTYPE(pointer, size, size)(self._aligned_alloc),
            "free": ctypes.CFUNCTYPE(None, pointer)(self._free),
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

    def _calloc(self, count, size):
        """LLVM makes this of a `malloc` whose block is then zeroed."""
        return ctypes.memset(self._malloc(count * size), 0, count * size)

    def _aligned_alloc(self, alignment, size):
        block = self.live.pop(start := self._malloc(size + alignment))
        self.live[address := start + -start % alignment] = block
        return address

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
