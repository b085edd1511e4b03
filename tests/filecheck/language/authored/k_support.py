def raises(n):
    return n // 0


def wrong(n):
    return "yes"


def size_of(op, alignment):
    return len(op.operands) * alignment
