"""The methods of an array that are no function of NumPy's."""


def sort(a: Array, axis: int = -1, kind: str | None = None) -> None:
    _for_each_line(lambda line: _merge_sort(line, lambda x: x), axis, a)
