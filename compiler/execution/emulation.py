"""Runs a kernel under qemu, and serves it while it runs."""

from __future__ import annotations

import re
import signal
import socket
import subprocess
from collections.abc import Sequence
from pathlib import Path
from struct import Struct
from tempfile import TemporaryDirectory
from typing import Any

from odsgen.compiler.backend.isolation import Died, Finished, confine
from odsgen.compiler.execution.emulators import qemu_command
from odsgen.compiler.execution.exchange import Report, exchange
from odsgen.compiler.execution.forwarding import CELLS_SIZE, HostFunctions
from odsgen.compiler.execution.guest import Message, build_guest
from odsgen.compiler.execution.printf import Request, formatted
from odsgen.compiler.execution.signature import BUFFER_ALIGNMENT, Signature
from odsgen.compiler.target import Target
from odsgen.generator.runtime.support.diagnostics import Note, error

NEWER_THAN_QEMU = Note(
    "LLVM uses any feature of the target, and this qemu may lack the newest;"
    " turn them off with `--features`"
)
_QEMU_SIGNAL_REPORT = re.compile(r"qemu: uncaught target signal .*\n?")


def run_emulated(
    code: bytes,
    target: Target,
    signature: Signature,
    arguments: Sequence[Any],
    vscale: int | None,
) -> Finished[Report] | Died:
    command = qemu_command(target, vscale)
    with TemporaryDirectory(prefix="odsgen-") as folder:
        program, log = Path(folder, "kernel"), Path(folder, "printed")
        functions = HostFunctions(build_guest(code, target, signature, program))
        channel, guest_end = socket.socketpair()
        with guest_end, log.open("ab") as output:
            qemu = subprocess.Popen(
                [*command, program],
                stdin=guest_end.fileno(),
                stdout=output,
                stderr=output,
                preexec_fn=confine,
            )
        guest = _Guest(channel, target.get("pointer_bits") // 8, functions, log)
        report, status = None, None
        try:
            report = exchange(guest, signature, arguments)
        except _Aborted:
            status = -signal.SIGABRT
        except ConnectionError:
            status = qemu.wait()
        finally:
            qemu.kill()
            qemu.wait()
            channel.close()
        printed = _QEMU_SIGNAL_REPORT.sub("", log.read_text(errors="replace"))
    if not guest.has_answered and status != -signal.SIGILL:
        message = f"`{' '.join(command)}` did not start: {printed.strip()}"
        raise error(message, signature.place)
    return Died(status, printed) if report is None else Finished(report, printed)


class _Aborted(Exception):
    """The kernel called `abort`."""


class _Guest:
    """The program that `build_guest` made. Once it has died, a ConnectionError is raised."""

    def __init__(
        self,
        channel: socket.socket,
        pointer_size: int,
        functions: HostFunctions,
        log: Path,
    ) -> None:
        # A default timeout, if the caller has set one, is no limit on a kernel.
        channel.settimeout(None)
        self.pointer_size = pointer_size
        self.has_answered = False
        self._channel = channel
        self._header = Struct("<3Q" if pointer_size == 8 else "<3I")
        self._functions = functions
        self._log = log

    def allocate(self, size: int) -> int:
        if size >> 8 * self.pointer_size:
            return 0
        self._tell(Message.ALLOCATE, BUFFER_ALIGNMENT, size)
        return self._serve()

    def write(self, address: int, data: bytes) -> None:
        self._tell(Message.WRITE, address, len(data))
        self._send(data)

    def read(self, address: int, size: int) -> bytes:
        self._tell(Message.READ, address % (1 << 8 * self.pointer_size), size)
        return self._receive(size)

    def call(self, slots: int) -> None:
        self._tell(Message.CALL, slots, 0)
        self._serve()

    def _serve(self) -> int:
        """Answer the guest until it is done."""
        while True:
            kind, operand, _ = self._header.unpack(self._receive(self._header.size))
            self.has_answered = True
            if kind == Message.DONE:
                return int(operand)
            if kind == Message.PRINT:
                self._print(operand)
            elif kind == Message.FORWARD:
                self._send(self._functions.answer(operand, self._receive(CELLS_SIZE)))
            else:
                raise _Aborted

    def _print(self, format: int) -> None:
        def ask(request: Request, operand: int = 0) -> None:
            self._send((operand << 8 | request).to_bytes(8, "little"))

        def argument(request: Request) -> bytes:
            ask(request)
            return self._receive(8)

        def text_at(address: int) -> bytes:
            ask(Request.TEXT, address % (1 << 56))
            return self._receive(self._serve())

        text = formatted(text_at(format), self.pointer_size, argument, text_at)
        # The guest waits, so this stays in order with what it writes there itself.
        with self._log.open("ab") as output:
            output.write(text)
        ask(Request.RETURN, len(text))

    def _tell(self, message: Message, first: int, second: int) -> None:
        self._send(self._header.pack(message, first, second))

    def _send(self, data: bytes) -> None:
        self._channel.sendall(data, socket.MSG_NOSIGNAL)

    def _receive(self, size: int) -> bytes:
        data = bytearray()
        while len(data) < size:
            part = self._channel.recv(min(size - len(data), 1 << 20))
            if not part:
                raise ConnectionResetError
            data += part
        return bytes(data)
