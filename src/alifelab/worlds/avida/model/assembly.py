"""The features that one world has, and where the records of each lie."""

import numpy as np

from alifelab.core.errors import AlifelabError
from alifelab.core.kernels import Array, Record
from alifelab.worlds.avida.model.config import Config
from alifelab.worlds.avida.model.cpu import CALLED, MAX_FEATURES
from alifelab.worlds.avida.model.registry import FEATURES, InstructionKind, import_all
from alifelab.worlds.avida.model.setup import Setup

FEATURE_ROOM = 16_384  # Bytes for all their settings, and likewise their traits and their tallies.
# Offsets in those.
PLACE = np.dtype([(name, "i8") for name in ("settings", "traits", "tallies", "is_used")])


def number_of(feature: str) -> int:
    """The built-in features come first, and so always have the same numbers."""
    number = list(FEATURES).index(feature)
    assert number < MAX_FEATURES
    return number


class Assembly:
    """A running world keeps its own, since plug-ins may be loaded later."""

    def __init__(self, setup: Setup) -> None:
        self.features = sorted(setup.features, key=lambda f: f.name != setup.hardware.feature)
        self.kinds = [self._private_if_safe(kind) for kind in setup.instruction_set.kinds]
        for feature in self.features:
            if feature.is_built_in:
                import_all(f"features/{feature.name}/hooks*")
        self._traits = {f.name: f.traits_type_in(setup) for f in self.features}
        sizes = [
            (f.settings_type.itemsize, self._traits[f.name].itemsize, f.tallies_type.itemsize)
            for f in self.features
        ]
        *starts, ends = np.cumsum([(0, 0, 0), *sizes], axis=0).tolist()
        if max(ends) > FEATURE_ROOM:
            raise AlifelabError(
                f"a world's features can have {FEATURE_ROOM // 8} settings in all, "
                "and as many traits and tallies"
            )
        self.places = {f.name: (*at, True) for f, at in zip(self.features, starts, strict=True)}
        _, self.trait_size, self.tally_size = ends

    def _private_if_safe(self, kind: InstructionKind) -> InstructionKind:
        """A plug-in's actions can set any trait."""
        if not all(each.is_built_in and kind.feature not in each.alters for each in self.features):
            return kind._replace(link_privacy_test=None)
        return kind._replace(opcode=CALLED, is_private=True) if kind.only_reads_own else kind

    def fill_rules(self, rules: Record, config: Config) -> None:
        traits = [
            (np.zeros((), self._traits[feature.name])[name], trait)
            for feature in self.features
            for name, trait in feature.traits.items()
        ]
        for name, parts in (
            ("feature_settings", [each.settings_record(config) for each in self.features]),
            ("first_traits", [np.full_like(zeros, it.default) for zeros, it in traits]),
            ("inherited_traits", [np.full(zeros.shape, -it.is_inherited) for zeros, it in traits]),
        ):
            content = np.frombuffer(b"".join(part.tobytes() for part in parts), np.uint8)
            rules[name][: len(content)] = content
        for feature in self.features:
            if feature.is_built_in:
                rules["feature_places"][number_of(feature.name)] = self.places[feature.name]
        rules["trait_size"], rules["tally_size"] = self.trait_size, self.tally_size
        rules["has_plug_ins"] |= not all(feature.is_built_in for feature in self.features)

    def place_of_trait(self, name: str) -> int:
        """Return its offset among the traits, or -1 if this world has none of that name."""
        for feature, traits in self._traits.items():
            if traits.fields and name in traits.fields:
                return int(self.places[feature][1] + traits.fields[name][1])
        return -1

    def traits(self, block: Array) -> dict[str, Array]:
        """View each trait in a block that has a row for each cell."""
        return {
            name: numbers if kind.shape else numbers[:, 0]
            for feature in self.features
            for start in [self.places[feature.name][1]]
            for name, (kind, offset, *_) in (self._traits[feature.name].fields or {}).items()
            for numbers in [block[:, start + offset :][:, : kind.itemsize].view(kind.base)]
        }

    def tallies(self, block: Array) -> dict[str, Array]:
        """Likewise each tally, as an array of one number."""
        return {
            name: block[start + offset :][: kind.itemsize].view(kind)
            for feature in self.features
            for start in [self.places[feature.name][2]]
            for name, (kind, offset, *_) in (feature.tallies_type.fields or {}).items()
        }
