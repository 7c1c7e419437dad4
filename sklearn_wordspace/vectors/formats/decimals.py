"""Kernels that turn lines of decimal numbers into float32 rows, and back."""

import math

import numpy as np

from ..._core.jit import helper, kernel

_TAB, _NEWLINE, _SPACE, _PLUS, _MINUS, _POINT, _ZERO, _E = b"\t\n +-.0e"
_LOWERCASE_BIT = 0x20
_MAX_EXPONENT = 80  # Past float32's range, whatever the digits.
_POWERS = np.array([float(10**power) for power in range(_MAX_EXPONENT + 1)])
_FLOAT32_DIGITS = 9
MAX_NUMBER_BYTES = len(" -0.000123456789")


@helper
def _at(data: np.ndarray, index: int) -> int:
    # An unsigned index spares Numba's test for a negative one.
    return data[np.uint64(index)]


@helper
def _is_blank(byte: int) -> bool:
    return (byte == _SPACE) | (byte == _TAB)


@helper
def _times_ten_to(value: float, exponent: int) -> float:
    power = _POWERS[min(abs(exponent), _MAX_EXPONENT)]
    return value * power if exponent >= 0 else value / power


@helper
def _parse_number(data: np.ndarray, at: int, end: int) -> float:
    """Return the number in ``data[at:end]``, or NaN. ``data[end]`` is a blank or a newline."""
    first = _at(data, at)
    at += (first == _MINUS) | (first == _PLUS)
    mantissa = digits = exponent = in_fraction = 0
    while True:
        byte = _at(data, at)
        if _ZERO <= byte <= _ZERO + 9:
            digits += 1
            if mantissa < 10**17:
                mantissa = mantissa * 10 + (byte - _ZERO)
                exponent -= in_fraction
            else:
                exponent += 1 - in_fraction
        elif byte == _POINT and not in_fraction:
            in_fraction = 1
        else:
            break
        at += 1
    if digits and byte | _LOWERCASE_BIT == _E:
        sign = _at(data, at + 1)
        at += 1 + ((sign == _MINUS) | (sign == _PLUS))
        power = digits = 0
        while _ZERO <= _at(data, at) <= _ZERO + 9:
            power = min(power * 10 + (_at(data, at) - _ZERO), 10**9)
            digits += 1
            at += 1
        exponent += -power if sign == _MINUS else power
    value = _times_ten_to(float(mantissa), exponent) if digits and at == end else np.nan
    return value * (1 - 2 * (first == _MINUS))


@kernel
def parse_lines(
    data: np.ndarray, line_ends: np.ndarray, matrix: np.ndarray, found: np.ndarray
) -> tuple[int, int]:
    """Read each line's last numbers into a row of `matrix`, and its word's bounds into `found`.

    Returns the number of rows read, and the first bad line or -1.
    """
    rows = 0
    for line in range(len(line_ends)):
        start, at = line_ends[line - 1] + 1 if line else 0, line_ends[line]
        while at > start and _is_blank(_at(data, at - 1)):
            at -= 1
        if at == start:
            continue
        if rows == len(matrix):
            return rows, line
        for column in range(matrix.shape[1] - 1, -1, -1):
            end = at
            while at > start and not _is_blank(_at(data, at - 1)):
                at -= 1
            value = np.float32(_parse_number(data, at, end))
            if at == start or not np.isfinite(value):
                return rows, line
            matrix[rows, column] = value
            separator = at - 1
            while at > start and _is_blank(_at(data, at - 1)):
                at -= 1
        if at == start:  # An empty or blank word, as gensim writes it.
            at = separator
        else:
            while _is_blank(_at(data, start)):
                start += 1
        found[rows, 0], found[rows, 1] = start, at
        rows += 1
    return rows, -1


@helper
def _shortest_digits(value: float) -> tuple[int, int]:
    """Return the shortest (digits, exponent) whose decimal reads back as this positive float32."""
    exponent = math.floor(math.log10(value)) - (_FLOAT32_DIGITS - 1)
    digits = np.rint(_times_ten_to(value, -exponent))
    while True:
        shorter = np.rint(_times_ten_to(value, -exponent - 1))
        if np.float32(_times_ten_to(shorter, exponent + 1)) != value:
            return int(digits), exponent
        digits, exponent = shorter, exponent + 1


@helper
def _put_digits(out: np.ndarray, at: int, number: int, width: int) -> int:
    """Write the last `width` digits of `number`, and return the digits before them."""
    rest = np.uint64(number)
    for place in range(at + width - 1, at - 1, -1):
        out[np.uint64(place)] = rest % np.uint64(10) + np.uint64(_ZERO)
        rest //= np.uint64(10)
    return int(np.int64(rest))


@helper
def _put_number(out: np.ndarray, at: int, value: float) -> int:
    out[at] = _MINUS
    at += np.signbit(value)
    digits, exponent = _shortest_digits(abs(value)) if value else (0, 0)
    length = _FLOAT32_DIGITS
    while length > 1 and digits < _POWERS[length - 1]:
        length -= 1
    magnitude = exponent + length - 1
    scientific = not -4 <= magnitude < _FLOAT32_DIGITS
    decimals = length - 1 if scientific else -exponent
    # Every number gets a point, so that no row can be mistaken for a header.
    while decimals < 1:
        digits, length, decimals = digits * 10, length + 1, decimals + 1
    whole = max(length - decimals, 1)
    _put_digits(out, at, _put_digits(out, at + whole + 1, digits, decimals), whole)
    out[at + whole] = _POINT
    at += whole + 1 + decimals
    if scientific:
        out[at], out[at + 1] = _E, _MINUS if magnitude < 0 else _PLUS
        _put_digits(out, at + 2, abs(magnitude), 2)
        at += 4
    return at


@kernel
def format_rows(matrix: np.ndarray, out: np.ndarray, ends: np.ndarray) -> None:
    """Write each finite row to `out`, a space before each number, and note where each `ends`."""
    at = 0
    for row in range(len(matrix)):
        for column in range(matrix.shape[1]):
            out[at] = _SPACE
            at = _put_number(out, at + 1, np.float64(matrix[row, column]))
        ends[row] = at
