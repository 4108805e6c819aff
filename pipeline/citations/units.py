"""Units of measure, as many as a writer commonly converts between."""

import re
from functools import lru_cache

_DAY = 86_400
_UNITS = {
    "length": {
        "mm|millimet(?:er|re)s?": 0.001,
        "cm|centimet(?:er|re)s?": 0.01,
        "m|met(?:er|re)s?": 1,
        "km|kilomet(?:er|re)s?": 1000,
        "inch(?:es)?": 0.0254,
        "ft|foot|feet": 0.3048,
        "yards?": 0.9144,
        "mi|miles?": 1609.344,
    },
    "mass": {
        "mg|milligrams?": 0.001,
        "g|grams?": 1,
        "kg|kilos?|kilograms?": 1000,
        "tonnes?|tons?": 1e6,
        "oz|ounces?": 28.3495,
        "lbs?|pounds?": 453.592,
    },
    "time": {
        "ms|milliseconds?": 0.001,
        "secs?|seconds?": 1,
        "mins?|minutes?": 60,
        "h|hrs?|hours?": 3600,
        "days?": _DAY,
        "weeks?": 7 * _DAY,
        "months?": 365.25 / 12 * _DAY,
        "years?": 365.25 * _DAY,
        "decades?": 3652.5 * _DAY,
        "century|centuries": 36_525 * _DAY,
    },
    "area": {"acres?": 4046.86, "ha|hectares?": 10_000, "km2": 1e6, "m2": 1},
    "volume": {"ml": 0.001, "lit(?:er|re)s?": 1, "gallons?": 3.78541},
    "speed": {"mph": 1.609344, "kph": 1, "knots?": 1.852},
    "data": {"bytes?": 1, "kb|kilobytes?": 1e3, "mb|megabytes?": 1e6, "gb|gigabytes?": 1e9, "tb|terabytes?": 1e12},
    "power": {"watts?": 1, "kw|kilowatts?": 1e3, "mw|megawatts?": 1e6, "gw|gigawatts?": 1e9},
    "energy": {"kwh": 1, "mwh": 1e3, "gwh": 1e6, "twh": 1e9},
    "temperature": {"c|celsius": 1, "f|fahrenheit": 5 / 9},
}


def is_unit(word: str) -> bool:
    return _look_up(word) is not None


def convert(value: float, unit: str, into: str) -> float | None:
    old, new = _look_up(unit), _look_up(into)
    if old is None or new is None or old[0] != new[0]:
        return None
    if old[0] == "temperature":
        return (value - 32 * (old[1] != 1)) * old[1] / new[1] + 32 * (new[1] != 1)
    return value * old[1] / new[1]


@lru_cache(maxsize=4096)
def _look_up(word: str) -> tuple[str, float] | None:
    units = ((quantity, names, size) for quantity, sizes in _UNITS.items() for names, size in sizes.items())
    return next(((quantity, size) for quantity, names, size in units if re.fullmatch(names, word)), None)
