"""What is said of a folder that cannot run, or would not do what it seems to."""

import pytest
from avida.recorded import parasite_cases
from avida.recorded.harness import write_folder
from avida_folders import ANCESTOR, make_folder, read_folder
from stored import outcome

import alifelab
from alifelab.cli import avida_command
from alifelab.worlds.catalogue import presets

FILL = f"i InjectSequence {ANCESTOR} 0 36\n"


def small(path, events="", **settings):
    return make_folder(path, FILL + events, WORLD_X=6, WORLD_Y=6, **settings)


@pytest.fixture
def check(tmp_path, monkeypatch, capsys):
    def faults(**overrides):
        monkeypatch.chdir(tmp_path)
        try:
            avida_command.check(None, overrides, {})
        except Exception as stop:
            assert getattr(stop, "exit_code", None) == 1, stop
            return capsys.readouterr().out.splitlines()
        return []

    return faults


def assert_says(faults, *wanted):
    assert len(faults) == len(wanted), faults
    assert all(part in fault for part, fault in zip(wanted, faults, strict=True)), faults


def test_check_goes_on_past_unknown_overrides_and_other_hardware(tmp_path, check):
    small(tmp_path)
    (tmp_path / "instset-heads.cfg").write_text(
        "INSTSET x:hw_type=4\nINST nop-D\nINST look-ahead\n"
    )
    (tmp_path / "other.org").write_text("#inst_set x\n#hw_type 4\nlook-ahead\n")
    (tmp_path / "events.cfg").write_text("i Inject other.org\nu 5 CalcConsensus\n")
    faults = check(FORK_A="1", FORK_B="1")
    assert_says(faults, "FORK_A", "FORK_B", "line 1: hw_type 4", "line 2: the action CalcC")


def test_check_draws_no_false_complaint_from_what_it_has_refused(tmp_path, check):
    events = "i Inject giver.org\nu 1 SetResource food 5\nu 2 SetReactionValue TALK 2\n"
    small(tmp_path, events + "u 3 SetConfig AGE_LIMIT 9", REQUIRED_TASK=1, MIGRATION_RATE=0.1)
    with (tmp_path / "instset-heads.cfg").open("a") as file:
        file.write("INST donate-all:toll=2\n")
    (tmp_path / "giver.org").write_text("donate-all\nnop-A\n")
    (tmp_path / "environment.cfg").write_text(
        "RESOURCE food:outflow=x:geometry=grid:depth=1\nCELL food:1\n"
        "GRADIENT_RESOURCE hill:slope=3\n"
        "REACTION NOT not process:resource=food:external=1 process:resource=hill\n"
        "REACTION TALK chatter requisite:reaction=NOT\n"
    )
    assert_says(
        check(),
        "donate-all",
        "toll",
        "line 1: depth",
        "line 1: outflow",
        "line 3: slope",
        "line 4: external",
        "line 5: the task chatter",
        "avida.cfg, line 4: MIGRATION_RATE",
    )


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"REQUIRED_TASK": 9}, "line 3: REQUIRED_TASK is 9"),
        ({"ENVIRONMENT_FILE": "gone.cfg"}, "line 3: ENVIRONMENT_FILE is gone.cfg"),
        ({"EVENT_FILE": "gone.cfg"}, "line 3: EVENT_FILE is gone.cfg"),
        ({"DEMES_MIGRATION_METHOD": 4}, "line 3: DEMES_MIGRATION_METHOD 4 needs"),
        ({"TOLERANCE_WINDOW": 20}, "line 3: TOLERANCE_WINDOW 20 needs USE_FORM_GROUPS"),
        ({"AGE_LIMIT": "020"}, "line 3: AGE_LIMIT is 020, which Avida reads as octal"),
        (
            {"DEMES_MIGRATION_RATE": 0.1, "NUM_DEMES": 2, "BIRTH_METHOD": 4},
            "line 3: DEMES_MIGRATION_RATE is not supported with BIRTH_METHOD 4",
        ),
    ],
)
def test_a_fault_in_the_settings_has_its_line(tmp_path, settings, message):
    with pytest.raises(alifelab.AlifelabError, match=f"avida.cfg, {message}"):
        read_folder(small(tmp_path, **settings))


def test_transsmt_takes_a_matrix_for_one_deme(tmp_path):
    files = {"m.cfg": "1\n", "events.cfg": f"i InjectSequence {parasite_cases.HOST}\n"}
    settings = "WORLD_X 4 WORLD_Y 4 DEMES_MIGRATION_METHOD 4 MIGRATION_FILE m.cfg"
    write_folder(parasite_cases.transsmt(settings, files), tmp_path)
    world = alifelab.load(tmp_path, seed=1)
    assert world.step(30).row()["organisms"] > 1


@pytest.mark.parametrize(
    ("settings", "events"),
    [
        ({"REQUIRED_RESOURCE_LEVEL": 1}, "u 5 SetConfig REQUIRED_RESOURCE 0"),
        ({}, "u 9 SetConfig REQUIRED_RESOURCE_LEVEL 1\nu 5 SetConfig REQUIRED_RESOURCE 0"),
        ({"DIV_LGT_PROB": 0.1}, "u 5 SetConfig LGT_FILL_MODE 1"),
        ({}, "u 5 SetConfig ENERGY_ENABLED 1"),
        ({"DIVIDE_FAILURE_RESETS": 1}, "u 5 SetConfig REQUIRED_PREY_HABITAT 1"),
        ({"SLIP_FILL_MODE": 1}, "u 5 SetMutProb DIVIDE_SLIP 0.1"),
    ],
)
def test_no_event_gets_past_a_refusal(tmp_path, settings, events):
    with pytest.raises(alifelab.AlifelabError, match=r"events.cfg, line 2: .*(supported|needs)"):
        read_folder(small(tmp_path, events, **settings))


@pytest.mark.parametrize(
    "action",
    [
        "SetConfig REVERT_FATAL 1",
        "SetConfig STERILIZE_NEUTRAL 1",
        "SetConfig COPY_MUT_PROB 0.5",
        "SetConfig THRESHOLD 1",
        "SetConfig SLICING_METHOD 0",
        "SetConfig EVENT_FILE other.cfg",
        "SetConfig MAX_PROGRAMIDS 3",
    ],
)
def test_a_change_that_avida_ignores_is_ignored_aloud(tmp_path, caplog, action):
    world = alifelab.load(small(tmp_path, f"u 2:2 {action}"), seed=1)
    first = world.settings
    assert world.step(9).settings == first
    (message,) = caplog.messages
    assert message.startswith("events.cfg, line 2: SetConfig") and "does nothing" in message


def test_python_can_still_start_the_tests_of_mutants(tmp_path):
    reverting = {f"REVERT_{kind}": 1 for kind in ("FATAL", "DETRIMENTAL", "NEUTRAL", "BENEFICIAL")}
    folder = small(tmp_path, "u 0 SetConfig STERILIZE_FATAL 0", STERILIZE_FATAL=1)
    world = alifelab.load(folder, seed=1).step(2).set(reverting)
    assert world.step(40).row()["genotypes"] == 1


def test_replicates_differ_after_set_random_seed_unless_the_scheduler_is_exact(tmp_path):
    folder = small(tmp_path, "u 0 SetRandomSeed 7")

    def populations(**settings):
        worlds = (alifelab.load(folder, seed=seed, **settings) for seed in (1, 2, 3))
        return {tuple(world.step(40).population()["sequence"]) for world in worlds}

    assert len(populations()) == 3
    assert len(populations(SLICING_METHOD=0)) == 1


def test_an_event_for_every_update_by_generations_keeps_the_second_law(tmp_path):
    folder = small(tmp_path, "g begin:all:end KillProb 0.2")
    at_once, singly = (alifelab.load(folder, seed=1) for _ in range(2))
    assert outcome(at_once.step(4)) == outcome(singly.step().step().step().step())


@pytest.mark.parametrize("name", [n for n in presets() if n.startswith("avida/")])
@pytest.mark.parametrize("prefix", ["", "config."])
def test_presets_work_at_other_sizes(name, prefix):
    width, height = (16, 60) if name == "avida/consensus" else (10, 12)  # Ten demes of 80 cells.
    size = {f"{prefix}WORLD_X": width, f"{prefix}WORLD_Y": height}
    assert alifelab.load(name, size, seed=1).step(60).row()["organisms"] > 1


def test_what_avidas_own_files_leave_blank_or_unfilled_is_0(tmp_path, caplog):
    folder = small(tmp_path, SET_FT_AT_BIRTH="  # Blank.", COPY_MUT_PROB="${RATE}")
    config = alifelab.load(folder).settings.config
    assert (config.SET_FT_AT_BIRTH, config.COPY_MUT_PROB) == (0, 0)
    assert "${RATE} was never filled in" in caplog.text


def test_a_bare_name_after_save_population_is_dropped_aloud(tmp_path, monkeypatch, caplog):
    events = "u 1 SavePopulation mine.spop\nu 2 KillProb 1\nu 2 LoadPopulation data/-1.spop\n"
    monkeypatch.chdir(small(tmp_path, events + "u 2 SavePopulation\nu 2 Exit"))
    avida_command.run(None, {"VERBOSITY": "0"}, {})
    assert "needs filename=mine.spop" in caplog.text
    assert sorted(path.name for path in tmp_path.glob("data/*.spop")) == [
        "-1.spop",
        "detail-2.spop",
    ]
    assert ANCESTOR in (tmp_path / "data/detail-2.spop").read_text()
