"""`fact operator literal`: all the logic that a flow can hold."""

import json
import operator
import re
from collections.abc import Callable, Mapping
from typing import Any, Self

from pipeline.values import Value

Scalar = bool | int | float | str
# What stages measured, by name. A flow's parameters stand beside them as `$name`.
Facts = Mapping[str, Scalar]

OPERATORS: dict[str, Callable[[Any, Any], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    "<=": operator.le,
    ">": operator.gt,
    "<": operator.lt,
}
_SHAPE = re.compile(r'\s*(\$?[\w.-]+)\s*(==|!=|>=|<=|>|<)\s*("[^"]*"|\$?[\w.-]+)\s*')


class Condition(Value):
    fact: str
    operator: str
    value: Scalar

    @classmethod
    def parse(cls, text: str) -> Self:
        match = _SHAPE.fullmatch(text)
        if not match:
            raise ValueError(f"'{text}' is not a condition. Write one comparison, such as 'score >= 6'")
        return cls(fact=match[1], operator=match[2], value=literal(match[3]))

    @property
    def parameters(self) -> list[str]:
        return [side[1:] for side in (self.fact, self.value) if isinstance(side, str) and side.startswith("$")]

    def holds(self, facts: Facts) -> bool:
        """A fact that nobody measured satisfies nothing, not even `!=`."""
        found, wanted = facts.get(self.fact), self.wanted(facts)
        if found is None or wanted is None:
            return False
        if isinstance(found, str) != isinstance(wanted, str):
            return self.operator == "!="
        return OPERATORS[self.operator](found, wanted)

    def wanted(self, facts: Facts) -> Scalar | None:
        return facts.get(self.value) if isinstance(self.value, str) and self.value.startswith("$") else self.value


def literal(word: str) -> Scalar:
    if word.lower() in ("true", "false") or re.fullmatch(r"-?(0|[1-9][0-9]{0,17})(\.[0-9]+)?", word):
        value: Scalar = json.loads(word.lower())
        return value
    return word.strip('"')
