"""Cases for attacks, fights, packs and dens, and the data files of prey and predators.

After changing a case, run `python -m avida.recorded.corners.predators PATH/TO/avida` in tests/.
"""

import random
import sys
from pathlib import Path

from avida.recorded.cases import EXACTLY
from avida.recorded.corners import experimental
from avida.recorded.corners.instructions import family
from avida.recorded.genomes import Group
from avida.recorded.harness import Case, record, results_of

ALONE = "attack-prey attack-ft-prey attack-spec-prey attack-pred kill-pred fight-org"
PACKS = family("attack-prey-{}", "share no-share fake-share group group-share fake-group-share")
POISON = family("attack-poison-{}", "prey ft-prey ft-prey-genetic")
CHANCY = """attack-prey-area attack-spec-prey-chance attack-poison-ft-mixed-prey fight-merit-org
    fight-bonus-org fight-pred"""
GROUPING = f"{family('{}-pred-group', 'make leave change adopt')} get-pred-group-id"
TOLERANCE = f"{family('{}-pred-tolerance', 'inc dec get')} get-pred-group-tolerance"
GUARDING = "set-guard set-guard-once get-num-guards get-num-juvs"
_OWN = f"{ALONE} {PACKS} {POISON} {CHANCY} {GROUPING} {TOLERANCE} {GUARDING} get-merit-fight-odds"
_BASICS = "move rotate-x set-forage-target teach-offspring learn-parent output zero rand repro"

_FOOD = """RESOURCE fat:initial=100
REACTION A eat-target:target_id=0 process:value=3:type=add
REACTION B eat-target:target_id=1 process:value=7:type=add
REACTION C eat-target:target_id=2 process:value=2:type=add
REACTION D eat-target:target_id=-2 process:value=1:type=add requisite:reaction=B
"""
_SHELTERS = """GRADIENT_RESOURCE cover:peakx=8:peaky=7:height=3:spread=2:plateau=1:refuge=1
GRADIENT_RESOURCE den:peakx=3:peaky=3:height=4:spread=3:plateau=1:habitat=4
RESOURCE hay:geometry=torus:initial=432:xdiffuse=0:ydiffuse=0
"""
_LEVELS = "Prey", "Predator", "TopPredator"
_MEANS = [f"{level}AverageData" for level in _LEVELS]
_OF_HUNTS = [*_MEANS, "Attacks", "TopPredTargets", "KilledPreyFTData", "CountData"]
_OF_SCENES = [
    *_OF_HUNTS, "GroupAttackData", "OrgLocData", "CurrentReactionData",
    *(f"{level}InstructionData" for level in _LEVELS),
]  # fmt: skip
_FURTHER = [
    *(
        f"{it}{what}Data"
        for it in _LEVELS
        for what in ("Error", "Variance", "FromSensorInstruction")
    ),
    "FromMessageInstructionData",
]
_TARGETS = "", "", "inc", "inc", "inc inc", "inc inc", "dec dec", "dec dec", "dec dec dec"
_IDLE = [*"X X X output output inc inc dec rotate-x rotate-x".split(), "rotate-x C", "rotate-x D"]
_HEADING = """#filetype genotype_data
#format id src src_args parents num_units total_units length merit gest_time fitness gen_born \
update_born update_deactivated depth hw_type inst_set sequence cells avatar_cell
"""


def world(names, settings, programs, events, environment=_FOOD, side=8):
    """`programs` are texts, each with its cells. To inject them would also try each one alone."""
    more = [*dict.fromkeys(f"{_BASICS} {names}".split())]
    known = [*experimental.NAMES, *(name.split(":")[0] for name in more)]
    rows = [
        f"{number} div:int (none) (none) {len(cells)} {len(cells)} {len(text.split())} 40 0 0 0 0 "
        f"-1 0 3 heads_default {experimental.letters(text, known)} {places} {places}\n"
        for number, (text, cells) in enumerate(programs, 1)
        for places in [",".join(map(str, cells))]
    ]
    files = {
        "events.cfg": "\n".join(["i LoadPopulation first.spop", *events, ""]),
        "first.spop": _HEADING + "".join(rows),
        "environment.cfg": environment,
        "instset-heads.cfg": experimental.KIT.instruction_set(more),
    }
    rules = f"WORLD_X {side} WORLD_Y {side} MIN_EXE_LINES 0 ALLOW_PARENT 0 PRED_PREY_SWITCH 0"
    return Case(f"{rules} {settings}", files)


def _drawn(dice, names, aggression):
    """It picks a target, lives three gestations, and rests. Its turns show its registers."""

    def deed():
        if dice.random() >= aggression:
            return dice.choice(_IDLE)
        nops = dice.choices("ABCD", k=dice.choice([0, 0, 1, 2, 3]))
        return " ".join([dice.choice(names.split()), *nops])

    lives = (" ".join(deed() for _ in range(dice.randint(9, 14))) for _ in range(2))
    start = f"{dice.choice(_TARGETS)} set-forage-target output X X"
    return f"{start} repro {' repro output '.join(lives)} repro {deed()} {deed()} X one"


def scene(names, settings, aggression=0.15, reports=(), events=(), **more):
    """Drawn animals take equal turns, and their young are stillborn.

    Deaths can move an update's end by a few turns, so all is over before the first one ends.
    """
    dice = random.Random(names + settings)
    programs = [(_drawn(dice, names, aggression), [cell]) for cell in range(144)]
    prints = [f"u 0:2 Print{each}" for each in (*_OF_SCENES, *reports)]
    rules = f"""{EXACTLY} SLICING_METHOD 0 DEATH_METHOD 0 BIRTH_METHOD 12 DIVIDE_METHOD 0
        AVE_TIME_SLICE 70 {settings}"""
    return world(
        f"{names} one:cost=9999", rules, programs, [*prints, *events, "u 2 Exit"], side=12, **more
    )


def _with_ageing_incs(case):
    listed = case.files["instset-heads.cfg"]
    case.files["instset-heads.cfg"] = listed.replace("INST inc\n", "INST inc:addl_time_cost=3\n")
    return case


_BINS = "USE_RESOURCE_BINS 1 RESOURCE_GIVEN_ON_INJECT 40 RETURN_STORED_ON_DEATH 1"
_IN_GROUPS, _AT_ONCE = "USE_FORM_GROUPS 1 DEFAULT_GROUP 0", "MERIT_INC_APPLY_IMMEDIATE 1"
_ON_TEST_CPU = Group(_OWN, f"PRED_PREY_SWITCH 0 {_IN_GROUPS}", None, experimental.KIT)
GROUPS = {"predators": _ON_TEST_CPU}
EXACT = {
    "predators": _ON_TEST_CPU.case(60, 6),
    "lone hunters": scene(
        f"{ALONE} get-merit-fight-odds",
        "PRED_EFFICIENCY 0.5 REQUIRE_SINGLE_REACTION 1 TRACK_GROUP_ATTACK_DETAILS 1",
        reports=_FURTHER, environment=_FOOD + _SHELTERS,
    ),
    "hunting avatars": scene(
        f"{ALONE} {POISON}", f"USE_AVATARS 2 {_BINS} PRED_EFFICIENCY 0.7 REQUIRED_REACTION 1",
        reports=["ResourceData"],
    ),
    "poison and injury": scene(
        f"{POISON} attack-prey",
        f"{_BINS} {_AT_ONCE} MIN_PREY 60 PRED_INJURY 0.4 PRED_EFFICIENCY_POISON 0.1",
        aggression=0.3, reports=["ResourceData"],
    ),
    "packs": scene(
        PACKS, f"{_BINS} PRED_ODDS 0.5 PRED_EFFICIENCY 0.9 TRACK_GROUP_ATTACK_DETAILS 1"
    ),
    "packs of avatars in groups": scene(
        f"{PACKS} {GROUPING}", f"USE_AVATARS 2 {_IN_GROUPS} PRED_ODDS 0.5", aggression=0.3
    ),
    "tolerant predators": scene(
        f"{TOLERANCE} {GROUPING}",
        f"{_IN_GROUPS} TOLERANCE_WINDOW 3 MAX_TOLERANCE 7 USE_AVATARS 2 MIN_CYCLES 999",
        aggression=0.4, reports=["ToleranceInstructionData"],
    ),
    "guarded dens": scene(
        f"{GUARDING} move", "USE_AVATARS 2 JUV_PERIOD 12 AVE_TIME_SLICE 9", aggression=0.4,
        reports=["DenData", "ResourceData", "OrgGuardData"], environment=_FOOD + _SHELTERS,
        events=[
            "u 1 AttackDen 1 60", "u 2 AttackDen 1 0", "u 2 PrintDenData", "u 0:1 RaidDen 0.5 3 2"
        ],
    ),
    "guards without avatars": scene(
        GUARDING, "JUV_PERIOD 7 PRED_PREY_SWITCH -1 AVE_TIME_SLICE 9", 0.4, ["OrgGuardData"],
        environment=_FOOD.replace("=-2", "=3") + _SHELTERS,
    ),
    "guards come of age by costs in time": _with_ageing_incs(scene(
        GUARDING, "JUV_PERIOD 14 PRED_PREY_SWITCH -1 AVE_TIME_SLICE 9", 0.4,
        ["OrgGuardData", "DenData"], environment=_FOOD.replace("=-2", "=3") + _SHELTERS,
    )),
    "dominant foragers": world(
        "", f"{EXACTLY} SLICING_METHOD 0 BIRTH_METHOD 8 MIN_CYCLES 60",
        [
            (f"inc set-forage-target {'X ' * 9} repro", range(9)),
            (f"dec dec set-forage-target {'X ' * 20} repro", range(20, 26)),
            (f"set-forage-target {'X ' * 33} repro", range(40, 44)),
        ],
        ["u 0:5 PrintDominantForagerGenotypes", "u 5 Exit"],
    ),
}  # fmt: skip


_ROAM = "rand rotate-x move X"


def grazer(target=""):
    return f"zero {target} set-forage-target teach-offspring output {_ROAM} {'X ' * 25} repro"


def hunter(deed):
    return f"learn-parent teach-offspring {_ROAM} {deed} X {_ROAM} {deed} {'X ' * 20} repro"


def hunt(names, settings, hunters, events=(), updates=18, side=8, **more):
    """Prey of three targets fill half of the world."""
    cells = [number * 3 % (side * side) for number in range(side * side)]
    prey, others = cells[: len(cells) // 2], cells[len(cells) // 2 :][: 9 * side // 8]
    programs = [(grazer("inc " * target), prey[target::3]) for target in range(3)]
    programs += [(hunter(deed), others[at :: len(hunters)]) for at, deed in enumerate(hunters)]
    prints = [f"u {updates // 3}:{updates // 3} Print{each}" for each in _OF_HUNTS]
    rules = f"SPECULATIVE 0 BIRTH_METHOD 4 COPY_MUT_PROB 0.005 INHERIT_MERIT 0 {settings}"
    return world(names, rules, programs, [*prints, *events, f"u {updates} Exit"], side=side, **more)


_AVATARS = "USE_AVATARS 2 AVATAR_BIRTH_FACING 1 MIN_CYCLES 90"
STATISTICAL = {
    "odds and injuries": hunt(
        f"{ALONE} {CHANCY}", f"{_AVATARS} PRED_ODDS 0.4 PRED_INJURY 0.3 REQUIRED_BONUS 3",
        ["attack-prey", "attack-prey-area", "rand attack-spec-prey-chance", "zero attack-ft-prey"],
        ["u 10 RemovePredators"],
    ),
    "fights": hunt(
        f"{ALONE} {CHANCY}", f"{_AVATARS} INHERIT_MERIT 1",
        ["output fight-bonus-org", "fight-merit-org", "attack-prey X fight-pred"],
    ),
    "poison in crowds": hunt(
        f"{POISON} {CHANCY}", f"{_AVATARS} PRED_EFFICIENCY_POISON 0.5 MIMIC_ODDS 0.5",
        [
            "attack-poison-ft-prey-genetic D", "zero inc attack-poison-ft-prey",
            "zero inc attack-poison-ft-mixed-prey B B",
        ],
    ),
    # Avida can crash once such a world is full.
    "cloned prey": hunt(ALONE, f"{_AVATARS} MIN_PREY -30 MIN_CYCLES 350", ["attack-prey"]),
    "raided dens": hunt(
        GUARDING, f"{_AVATARS} JUV_PERIOD 60", ["set-guard-once"],
        ["u 0:1 AttackDen 0.6 1", "u 6:6 PrintDenData"], environment=_FOOD + _SHELTERS,
    ),
}  # fmt: skip
LAWFUL = {
    "predators": hunt(
        _OWN, f"{_AVATARS} {_IN_GROUPS} {_BINS} MIN_PREY -30 PRED_ODDS 0.5 PRED_INJURY 0.2 "
        "JUV_PERIOD 40 COPY_MUT_PROB 0.08 TRACK_GROUP_ATTACK_DETAILS 1 " + _AT_ONCE,
        ["attack-prey", "attack-prey-share", "attack-poison-prey", "set-guard attack-pred"],
        ["u 0:3 AttackDen 0.3", "u 0:4 RaidDen 0.2 3", *(f"u 0:5 Print{it}" for it in _OF_SCENES)],
        environment=_FOOD + _SHELTERS,
    )
}  # fmt: skip
TIMED = {
    "predators": hunt(
        ALONE, f"{_AVATARS} SPECULATIVE 1 MIN_PREY 1500 MIN_CYCLES 600 PRED_INJURY 0.1",
        ["attack-prey"], updates=450, side=64,
    )
}  # fmt: skip

if __name__ == "__main__":
    record(results_of(__file__), EXACT, STATISTICAL, str(Path(sys.argv[1]).resolve()))
