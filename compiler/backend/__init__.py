"""The back end: from the `llvm` dialect to assembly or an object file.

`llvm_ir/` writes a lowered module as LLVM IR text. `codegen.py`, the place to start, takes that
text and a `Machine`, and returns optimised IR, assembly or an object. LLVM aborts on what it cannot
compile, so the calls in `stages.py` run in a child process (`isolation.py`, or `worker.py` where
the caller must not be forked). A failure comes back as a `BackendFailure`, and `failing_op.py`
finds the op that caused it. `versions/` builds for several CPUs at once, `probes/` checks op
definitions against LLVM, and `header/` writes the C header.

No code here chooses by an architecture's name. `Machine.back_end` has the quirks of LLVM's back
ends, and a target's `architecture_facts` the rest; both come from `defs/targets/`.
"""
