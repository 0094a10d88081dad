"""One bopper's enzymes and genes, as a TOML file."""

from pathlib import Path
from typing import Self

from pydantic import Field, model_validator

from alifelab.core.errors import AlifelabError
from alifelab.core.files import replacing
from alifelab.core.settings import Model, Settings, validated
from alifelab.core.settings_file import placing_faults, read_settings_file, settings_text
from alifelab.worlds.boppers.settings import Enzymes
from alifelab.worlds.boppers.state import FLIGHT_BYTES, STATE_BYTES

ONE_BOPPER = "one bopper"


class SavedBopper(Enzymes):
    genes: str = Field(description="Bytes in hexadecimal: 18 for a boid, or else 24 for each state")

    @model_validator(mode="after")
    def _check_length(self) -> Self:
        length = FLIGHT_BYTES if self.bopper_type == "boid" else STATE_BYTES * self.iq
        try:
            found = len(bytes.fromhex(self.genes))
        except ValueError:
            raise ValueError("genes should be pairs of hexadecimal digits") from None
        if found != length:
            raise ValueError(f"genes has {found} bytes, but this bopper needs {length}")
        return self


def write(path: Path, kind: str, values: Settings, title: str) -> None:
    try:
        with replacing(path) as file:
            file.write(settings_text(kind, values, None, title).encode())
    except OSError as error:
        raise AlifelabError(f"cannot write {path}: {error.strerror}") from None


def read(path: Path, kind: str, model: type[Model]) -> Model:
    file = read_settings_file(path)
    if file.world != kind:
        raise AlifelabError(f'{path} has world = "{file.world}", and this needs "{kind}"')
    with placing_faults(path):
        return validated(model, file.values)
