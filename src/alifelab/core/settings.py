"""The base of every world's settings."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, ValidationError

Probability = Annotated[float, Field(ge=0, le=1)]


class Settings(BaseModel):
    """Frozen and validated. Each field's description is its documentation."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


def first_fault(error: ValidationError) -> tuple[str, str]:
    """Return the name of the first bad setting (or "") and what is wrong with it."""
    fault = error.errors()[0]
    message = fault["msg"].removeprefix("Value error, ").replace("Input should", "it should")
    return ".".join(map(str, fault["loc"])), message
