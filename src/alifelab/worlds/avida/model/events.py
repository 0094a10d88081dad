"""Events: an action, and when it is due."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal

from pydantic import AfterValidator, Field, SerializeAsAny, field_validator

from alifelab.core.settings import Settings
from alifelab.worlds.avida.model.instruction_set import one_to_a_site
from alifelab.worlds.avida.model.registry import ACTION_FILES, Registry
from alifelab.worlds.avida.model.setup import Setup

if TYPE_CHECKING:
    from alifelab.worlds.avida.reports.view import View
    from alifelab.worlds.avida.simulation import Simulation

MAX_LINEAGE_LABEL = 2**30 - 1
Label = Annotated[int, Field(ge=-MAX_LINEAGE_LABEL, le=MAX_LINEAGE_LABEL)]
Letters = Annotated[str, AfterValidator(one_to_a_site)]  # A genome, however it is spelt.
Trigger = Literal["immediate", "update", "generation", "births"]


class Action(Settings):
    """A subclass has its arguments as fields, and a `kind` of its own by which it is stored."""

    kinds: ClassVar[Registry[str, type["Action"]]] = Registry(*ACTION_FILES)
    only_looks: ClassVar[bool] = False
    may_change_update: ClassVar[bool] = False  # The update's number, that is.
    # Whether it is judged beside the other settings, which a checkpoint has as events left them.
    depends_on_settings: ClassVar[bool] = False

    kind: str

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        if isinstance(kind := cls.model_fields["kind"].default, str):
            cls.kinds[kind] = cls

    @property
    def needs(self) -> frozenset[str]:
        """The features and counts that a run must have for it."""
        return frozenset()

    @property
    def lineage_names(self) -> tuple[str, ...]:
        """The ancestors whose descendants it marks, which a run counts from its start."""
        return ()

    def check(self, setup: Setup) -> None:
        """Refuse an action whose genomes, cells or files do not belong in this world."""

    def warning(self, setup: Setup) -> str | None:
        """Say why it does not do what it seems to, here as in Avida."""
        return None

    def leaves(self, setup: Setup) -> Setup:
        """Return the setup that later actions are to be checked beside."""
        return setup

    def perform(self, run: "Simulation", view: "View") -> None:
        """`view` is of the update's end, whatever earlier events have done since."""
        raise NotImplementedError


class Event(Settings):
    trigger: Trigger = "update"
    start: float | None = Field(None, description="None is before the first update")
    interval: float | None = Field(None, ge=0, description="None is once; 0 is every update")
    stop: float | None = None
    action: SerializeAsAny[Action]

    @field_validator("action", mode="before")
    @classmethod
    def _of_its_kind(cls, action: Any) -> Any:
        if not isinstance(action, Mapping):
            return action
        if not isinstance(kind := action.get("kind"), str) or kind not in Action.kinds:
            raise ValueError(f"there is no kind of action called {kind}")
        return Action.kinds[kind].model_validate(action)
