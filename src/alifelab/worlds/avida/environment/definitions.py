"""Reactions and resources as settings. Fields have the names of environment.cfg."""

import functools
from collections.abc import Iterator
from typing import Annotated, Literal, Self, get_args

from pydantic import Field, model_validator

from alifelab.core.errors import AlifelabError
from alifelab.core.settings import FIXED, Settings
from alifelab.worlds.avida.environment.arguments import Arguments, read_arguments
from alifelab.worlds.avida.environment.graded import MAX_INPUTS, MAX_OUTPUTS
from alifelab.worlds.avida.environment.gradient import Gradient
from alifelab.worlds.avida.environment.regions import Box, Region
from alifelab.worlds.avida.environment.tasks import TASKS
from alifelab.worlds.avida.model.avida_names import refusal
from alifelab.worlds.avida.model.faults import refuse

UNLIMITED = 2**31 - 1
UNSET = -99  # Avida's mark for a box's missing side, which it uses as a coordinate even so.

Limit = Annotated[int, Field(ge=-UNLIMITED, le=UNLIMITED)]
Coordinate = Annotated[int, Field(ge=-(10**7), le=10**7)]
Name = Annotated[str, Field(pattern=r"^[^\s/\\]+$")]
Cells = tuple[tuple[Coordinate, Coordinate], ...]  # The first and last of each run.
Whole = Annotated[int, Field(ge=-(2**31), lt=2**31)]
ProcessType = Literal["add", "mult", "pow", "lin", "enzyme", "exp", "energy"]
Plasticity = Literal["default", "nobonus", "fracbonus", "fullbonus"]
TYPES, PLASTICITIES = get_args(ProcessType), get_args(Plasticity)
BY_QUALITY, IF_ALWAYS, BY_FREQUENCY, IF_EVER = range(4)  # The same, for kernels.


class Process(Settings):
    """`detect`, `threshold`, `detectionerror` and `string` do nothing in Avida, and are dropped."""

    value: float = Field(1.0, description="The reward for each unit consumed")
    type: ProcessType = Field(
        "add",
        description="What it does with R, which is `value` times the units consumed. `add` adds R "
        "to the bonus, `mult` multiplies the bonus by R, and `pow` by 2 to the power "
        "R. `lin` adds R once for each earlier performance. `enzyme` adds value x "
        "level / (level + ksubm). After n performances, `exp` adds value x (e^((n - "
        "1) frac) - e^(n frac)) / frac. `energy` gives R as energy",
    )
    resource: str | None = Field(
        None, description="What it consumes. Without one, it acts as if it consumed `max` units"
    )
    max: float = Field(1.0, description="The most units that one output consumes")
    min: float = Field(0.0, description="If fewer could be consumed, none are")
    frac: float = Field(1.0, description="The greatest share of the resource that it consumes")
    product: str | None = Field(None, description="A resource that it makes")
    conversion: float = Field(1.0, description="Units of product for each unit consumed")
    depletable: bool = Field(True, description="Whether the resource is used up")
    internal: bool = Field(False, description="Whether its resource and product are in the bins")
    ksubm: float = Field(0.0, description="The level at which an enzyme gives half its value")
    lethal: float = Field(
        0.0,
        description="The chance that it kills the organism. As in Avida, the last process that an "
        "output runs decides `lethal`, `sterilize` and `random` for all of them",
    )
    sterilize: bool = Field(False, description="Whether the organism can never divide afterwards")
    random: bool = Field(
        False,
        description="Whether all that the organism consumes and makes from then on changes a "
        "random cell",
    )
    inst: str | None = Field(
        None,
        description="An instruction that it executes, which may change only registers or stacks",
    )
    deme: float = Field(0.0, description="The share of the reward that goes to the deme's merit")
    germline: bool = Field(False, description="Whether it goes to its offspring's germ propensity")
    phenplastbonus: Plasticity = Field(
        "default",
        description="How it rewards a task that the genotype performs in only some of "
        "GENOTYPE_PHENPLAST_CALC trials with random inputs. `default` pays each "
        "performance, and `nobonus` only if all trials succeed. `fracbonus` pays the "
        "share that do, and `fullbonus` pays in full, both for any output at all",
    )

    @property
    def rewards_deme(self) -> bool:
        return bool(self.deme or self.germline)

    @property
    def is_elaborate(self) -> bool:
        effects = self.lethal or self.sterilize or self.random or self.inst or self.rewards_deme
        is_rare = self.internal or self.type in ("enzyme", "exp", "energy")
        return bool(effects) or self.phenplastbonus != "default" or is_rare

    @model_validator(mode="after")
    def _finite(self) -> Self:
        if self.type == "pow" and not self.resource and self.value * self.max >= 1024:
            raise ValueError(f"2 to the power {self.value * self.max:g} is too large a reward")
        if self.type == "enzyme" and not self.resource:
            raise ValueError("type=enzyme needs a resource")
        if self.type == "exp" and not self.frac:
            raise ValueError("type=exp divides by frac, which cannot be 0")
        return self


class Requisite(Settings):
    min_count: Limit = Field(
        0, description="The task must have been performed at least so often in this gestation"
    )
    max_count: Limit = Field(
        UNLIMITED, description="The task must have been performed less often than this"
    )
    reaction_min_count: Limit = Field(
        0, description="The reaction must have run at least so often in this gestation"
    )
    reaction_max_count: Limit = Field(
        UNLIMITED, description="The reaction must have run less often than this"
    )
    min_tot_count: Limit = Field(
        0, description="All reactions together must have run at least so often"
    )
    max_tot_count: Limit = Field(
        UNLIMITED, description="All reactions together must have run less often than this"
    )
    reaction: tuple[str, ...] = Field(
        (), description="Reactions that must have run in this gestation"
    )
    noreaction: tuple[str, ...] = Field(
        (), description="Reactions that must not have run in this gestation"
    )
    divide_only: int = Field(
        0,
        description="The reaction is tried on each output with 0, on dividing with 1, and on both "
        "with 2",
    )
    parasite_only: bool = Field(False, description="Whether only a parasite's outputs count")
    cellbox: tuple[Coordinate, Coordinate, Coordinate, Coordinate] | None = Field(
        None, description="The x, y, width and height of the only cells in which it is met"
    )


@functools.lru_cache(4096)
def _arguments(task: str, text: str) -> Arguments:
    grading = task in TASKS and TASKS[task].grading
    return read_arguments(task, grading.schema, text) if grading else {}


class Reaction(Settings):
    name: Annotated[Name, FIXED]
    task: Annotated[str, FIXED]
    task_offset: Annotated[int, FIXED] = Field(
        0, description="Added to its number when tasks are put in order, if it was declared early"
    )
    active: bool = Field(True, description="Whether it is switched on")
    processes: tuple[Process, ...] = Field((), description="What it consumes, makes and pays")
    requisites: tuple[Requisite, ...] = Field((), description="Any one of them must be met")
    context_requisites: tuple[Requisite, ...] = Field(
        (),
        description="Further requisites, on what one thread has done in the organism's whole "
        "life. As in Avida, only TransSMT heeds them",
    )
    arguments: str = Field("", description="The task's, as in environment.cfg")
    buffers: tuple[Whole, Whole] | None = Field(
        None, description="The inputs and outputs that its first arguments asked for"
    )
    performs: str | None = Field(None, description="Another reaction's task, in place of its own")

    @model_validator(mode="after")
    def _known(self) -> Self:
        if self.task not in TASKS:
            refuse(refusal("task", self.task, TASKS))
        elif grading := TASKS[self.task].grading:
            given = self.task_arguments
            if fault := grading.fault(given):
                raise AlifelabError(f"in the task {self.task}, {fault}")
            inputs, outputs = map(max, self.buffer_sizes, (grading.inputs(given), 0))
            if inputs > MAX_INPUTS or outputs > MAX_OUTPUTS:
                refuse(f"a task can have {MAX_INPUTS} inputs and {MAX_OUTPUTS} outputs at most")
        return self

    @property
    def task_key(self) -> str:
        """Its own task's place in `Setup.tasks`."""
        is_graded = self.task in TASKS and TASKS[self.task].grading
        return f"{self.task}:{self.name}" if is_graded else self.task

    @property
    def trigger(self) -> str:
        return self.performs or self.task_key

    @property
    def task_arguments(self) -> Arguments:
        return _arguments(self.task, self.arguments)

    @property
    def buffer_sizes(self) -> tuple[int, int]:
        if not (grading := self.task in TASKS and TASKS[self.task].grading):
            return 0, 0
        given = self.task_arguments
        return self.buffers or (grading.inputs(given), grading.outputs(given))

    @property
    def rewards_plasticity(self) -> bool:
        return any(process.phenplastbonus != "default" for process in self.processes)

    @property
    def only_reads_own(self) -> bool:
        return self.task in TASKS and TASKS[self.task].only_reads_own

    @property
    def is_elaborate(self) -> bool:
        task = TASKS.get(self.task)
        is_special = task and (task.grading or task.dependence or task.feature)
        is_special = is_special and not self.only_reads_own
        return bool(is_special or self.context_requisites) or any(
            process.is_elaborate for process in self.processes
        )


class Inputs(Settings):
    """What SetEnvironmentInputs and SetEnvironmentRandomMask have chosen."""

    fixed: tuple[Whole, Whole, Whole] | None = Field(None, description="None is random")
    mask: int = Field(0, ge=0, lt=2**32, description="The bits of those that are random even so")


class Patch(Settings):
    """A CELL line. Where patches overlap, the last counts."""

    cells: Cells = Field(description="First and last of each run")
    initial: float = Field(0, description="Units in each at the start")
    inflow: float = Field(0, description="Units that arrive in each in an update")
    outflow: float = Field(0, description="The share that leaves in an update")


class Resource(Settings):
    name: Annotated[Name, FIXED]
    geometry: Annotated[Literal["global", "grid", "torus", "partial"], FIXED] = Field(
        "global",
        description="`global` is one pool for all. `grid` and `torus` are spatial, and give each "
        "cell its own amount. `partial` is one pool that only `cells` can use",
    )
    initial: float = Field(0, description="Units in the whole world at the start")
    inflow: float = Field(0, description="The first and last cell of each run of cells")
    outflow: float = Field(
        0,
        description="The share that leaves in an update. It can be above 1 only for a spatial "
        "resource",
    )
    inflowx1: Coordinate = Field(
        0,
        description="The first column of the box where a spatial resource arrives. In both boxes, "
        "-99 is a side that was not given",
    )
    inflowx2: Coordinate = Field(UNSET, description="The last column of the box where it arrives")
    inflowy1: Coordinate = Field(UNSET, description="The first row of the box where it arrives")
    inflowy2: Coordinate = Field(UNSET, description="The last row of the box where it arrives")
    outflowx1: Coordinate = Field(UNSET, description="The first column of the box where it leaves")
    outflowx2: Coordinate = Field(UNSET, description="The last column of the box where it leaves")
    outflowy1: Coordinate = Field(UNSET, description="The first row of the box where it leaves")
    outflowy2: Coordinate = Field(UNSET, description="The last row of the box where it leaves")
    xdiffuse: float = Field(1, description="How fast it spreads along rows")
    ydiffuse: float = Field(1, description="How fast it spreads along columns")
    xgravity: float = Field(0, description="Its drift to the right, or if negative to the left")
    ygravity: float = Field(0, description="Its drift downwards, or if negative upwards")
    patches: tuple[Patch, ...] = Field(
        (), description="The CELL lines, which give some cells their own amounts"
    )
    cellbox: tuple[Coordinate, Coordinate, Coordinate, Coordinate] | None = Field(
        None, description="x, y, width, height: where it flows, or if it is global, can be used"
    )
    region: Region | None = Field(None, description="A part of the world that is stocked with it")
    gradient: Gradient | None = Field(None, description="The options of GRADIENT_RESOURCE")
    set_instead: str | None = Field(
        None, description="The resource that SetResource sets in its place, or '' for none"
    )
    cells: Cells = Field((), description="Those that can use it, if its geometry is partial")
    extra_inflow: float = Field(0, description="What IncInflow and DecInflow have added")
    waves: tuple[tuple[int, int, float], ...] = Field(
        (), description="Each SetPeriodicResourceInflow's number, first update and peak"
    )
    deme: Annotated[bool, FIXED] = Field(False, description="Whether each deme has its own")
    hgt: Annotated[bool, FIXED] = Field(False, description="Whether it is dead genomes' fragments")
    energy: Annotated[bool, FIXED] = Field(False, description="Whether a deme's holds energy")
    place: Annotated[int, FIXED] = Field(0, ge=0, description="A deme resource's, among them all")
    deme_inflows: tuple[tuple[int, float], ...] = Field(
        (), description="Pairs of a deme and an inflow of its own"
    )
    deme_outflows: tuple[tuple[int, float], ...] = Field(
        (), description="Pairs of a deme and an outflow of its own"
    )

    def by_deme(self) -> Iterator[tuple[slice, Self]]:
        """Yield it for all demes, and then as it is in each that differs."""
        yield slice(None), self
        inflows, outflows = dict(self.deme_inflows), dict(self.deme_outflows)
        for deme in inflows | outflows:
            flows = inflows.get(deme, self.inflow), outflows.get(deme, self.outflow)
            own = self.model_copy(update={"inflow": flows[0], "outflow": flows[1]})
            yield slice(deme, deme + 1), own

    @model_validator(mode="after")
    def _definite(self) -> Self:
        if max([self.outflow, *dict(self.deme_outflows).values()]) > 1 and not self.is_spatial:
            raise ValueError("outflow can be above 1 only with geometry=grid or torus")
        if self.region and (self.geometry != "grid" or self.cellbox):
            raise ValueError("a resource with a region needs geometry grid, and no cellbox")
        if self.cellbox and (min(self.cellbox[:2]) < 0 or min(self.cellbox[2:]) < 1):
            raise ValueError("a cellbox needs an x and y from 0 on, and a width and height from 1")
        if (self.cellbox or self.region) and (self.deme or self.gradient):
            raise ValueError("a cellbox or region is not supported for demes or gradients")
        if self.cellbox and self.geometry == "torus":
            raise ValueError("cellbox is not supported with geometry=torus")
        return self

    def box(self, width: int, height: int) -> Box:
        """The cells to which it is confined, in a world of this size."""
        if self.region:
            return self.region.box(width, height)
        return self.cellbox or (0, 0, width, height)

    @property
    def is_spatial(self) -> bool:
        return self.geometry in ("grid", "torus")


def supplied(
    task: str, value: float, region: Region, *, diffuses: bool = False, depletable: bool = True
) -> tuple[Resource, Reaction]:
    """A resource in a region, and a reaction by which each unit multiplies merit by 2**value."""
    name, flow = f"{task}_{region.place.replace(' ', '_')}", float(diffuses)
    resource = Resource(name=name, geometry="grid", region=region, xdiffuse=flow, ydiffuse=flow)
    process = Process(resource=name, value=value, type="pow", depletable=depletable)
    once = Requisite(max_count=1)
    return resource, Reaction(name=name, task=task, processes=(process,), requisites=(once,))
