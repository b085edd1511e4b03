def small(n):
    return n < 10
