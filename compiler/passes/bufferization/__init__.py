"""Gives each tensor a buffer, and frees it. Both passes know ops only by their interfaces.

Start at `analysis`. An op that updates a tensor, a branch that passes one and a return each
*take* its buffer, if nothing needs the old elements afterwards, and otherwise take a copy. So a
block argument or a result that anything writes never shares its buffer with another live tensor,
and each decision needs only `liveness`: there is no alias analysis, and none across calls.
`accesses` says what an op does to its tensors, and `flows` what goes along branches.
`conversion` then replaces each op by what its definition says it is on buffers.

`deallocation` is a pass of its own, so that others may run in between, and relies only on the
`marks`. `ownership` finds the values that may keep a buffer alive. When one of them dies, its
buffer is freed, unless another that is still live has the same address.
"""
