"""The bases of what is passed between the parts of the pipeline, and never changed on the way."""

from pydantic import BaseModel, ConfigDict


class Value(BaseModel):
    model_config = ConfigDict(frozen=True)


class StrictValue(Value):
    """For what a person or a model wrote, in which an unknown key is a mistake."""

    model_config = ConfigDict(extra="forbid")
