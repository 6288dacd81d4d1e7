"""A call that is all overhead."""


def add_first(a, b, c):
    c[0] = a[0] + b[0]
