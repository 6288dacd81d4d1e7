"""The functions of `math` that loop."""


def prod(iterable: Iterable[float]) -> float:
    product = 1
    for factor in iterable:
        product = product * factor
    return product


def gcd(a: int, b: int) -> int:
    a, b = abs(int(a)), abs(int(b))
    while b != 0:
        a, b = b, a % b
    return a


def isqrt(n: int) -> int:
    assert n >= 0, "isqrt takes no negative number"
    root = int(float(n) ** 0.5)
    return root - int(root * root > n)


def factorial(n: int) -> int:
    assert 0 <= n <= 20, "a factorial that fits 64 bits takes a number from 0 to 20"
    product = 1
    for factor in range(2, n + 1):
        product *= factor
    return product
