"""Tables as people make them by hand, which could each be read as something that they are not."""

import shlex
from functools import partial

import numpy as np
import pytest

import contextmodel as cm
from contextmodel.cli import main
from contextmodel.reading.options import merged
from tests.examples import table
from tests.reading.asking import answer_to
from tests.reading.test_account import STUDY, TRAINING, counts, csv, file, trials

RATED = cm.Study(TRAINING, scale=(1, 7))


def answering(source, doubt, answer, study=STUDY, **given):
    more = answer_to(lambda: study.with_responses(source, **given), doubt, answer)
    return study.with_responses(source, **merged(given, more))


@pytest.mark.parametrize("header", ["n", "Freq", "votes", "Number of students", "Stimmen"])
def test_a_tally_is_not_read_as_single_trials(header):
    tally = table("item,response,x a,A,18 a,B,2 b,A,7 b,B,13").rename(columns={"x": header})
    study = answering(tally, "is each row one trial", f"{header} counts them")
    assert study.observed.counts[:2].tolist() == [[18, 2], [7, 13]]
    assert counts(answering(tally, "one trial", "Each row is one trial"))[:2] == [1, 1]


def test_a_tally_by_category_is_offered():
    tally = table("item,category,n a,A,18 a,B,2")
    assert counts(answering(tally, "none of its columns", "n counts the choices"))[0] == 18


def test_percentages():
    tally = table("item,response,pct a,A,90 a,B,10 b,A,35 b,B,65")
    study = answering(tally, "one trial", "pct is their proportion or percentage")
    assert study.observed.values[:2, 0] == pytest.approx([0.9, 0.35])
    assert counts(STUDY.with_responses(table("item,A,B,n a,90,10,200 b,35,65,200")))[:2] == [
        180,
        70,
    ]
    bare = answering(table("item,A,B a,90,10 b,35,65 c,1,99"), "could be counts", "Percentages")
    assert bare.observed.values[:3, 0] == pytest.approx([0.9, 0.35, 0.01])


@pytest.mark.parametrize(
    ("rows", "people"),
    [
        (["Anna", "Boris", "Mean", "SD", "Median", "Std Dev", "Max"], ("Anna", "Boris")),
        (["Anna", "Max", "SD"], ("Anna", "Max")),
        (["JK", "SD", "Average"], ("JK", "SD")),
    ],
)
def test_a_surveys_summary_rows_are_no_people(rows, people):
    survey = table("c_A,d_A" + " 3,4" * len(rows)).assign(Name=rows)
    assert RATED.with_responses(survey).participants == people


@pytest.mark.parametrize(
    ("header", "values"),
    [
        ("exclude", [0, 1]),
        ("isValid", [True, False]),
        ("attention_passed", ["yes", "no"]),
        ("timepoint", [1, 2]),
        ("time", ["pre", "post"]),
    ],
)
def test_flags_and_occasions_are_asked_about(header, values):
    both = trials("AABBBBBB", subject=np.repeat([1, 2], 4), **{header: np.repeat(values, 4)})
    assert counts(answering(both, "several values", f"Keep only {values[0]}")) == [1, 1, 0, 0]


@pytest.mark.parametrize(("header", "values"), [("zz", "fj"), ("A_side", "LR")])
def test_keys_that_each_person_was_given_are_asked_about(header, values):
    both = trials("ffjjjjff", subject=np.repeat([1, 2], 4), **{header: np.repeat([*values], 4)})
    swap = f"Swap A and B at {values[1]}"
    study = answering(both, "keys may differ", swap, categories={"f": "A", "j": "B"})
    assert counts(study) == [2, 2, 0, 0]


def test_the_command_gives_a_swap_in_its_own_flags(tmp_path, capsys):
    both = trials("AABBBBAA", subject=np.repeat([1, 2], 4), keymap=np.repeat([1, 2], 4))
    both.to_csv(tmp_path / "responses.csv")
    TRAINING.to_csv(tmp_path / "training.csv")
    assert main(["fit", str(tmp_path)]) == 1
    flags = capsys.readouterr().err.partition("Swap A and B at 2: ")[2].splitlines()[0]
    assert main(["fit", str(tmp_path), *shlex.split(flags), "--save", f"{tmp_path}/f.zip"]) == 0
    assert counts(cm.load_study(tmp_path / "f.zip")) == [2, 2, 0, 0]


@pytest.mark.parametrize(
    ("name", "doubt", "answer"),
    [
        ("Ann (1).csv", "two versions", "Leave out Ann (1).csv"),
        ("Ann_final.csv", "two versions", "Leave out Ann_final.csv"),
        ("answer key.csv", "not simply different", "Only Ann.csv and Bo.csv"),
        ("Example.csv", "not simply different", "Only Ann.csv and Bo.csv"),
    ],
)
def test_a_file_that_may_be_nobody_new_is_asked_about(name, doubt, answer):
    given = {"Ann.csv": "AAAA", "Bo.csv": "ABBB", name: "AABB"}
    files = [csv(name, trials(choices)) for name, choices in given.items()]
    assert answering(files, doubt, answer).participants == ("Ann", "Bo")


def test_a_try_out_is_asked_about():
    both = trials("AABBBBBB", subject=np.repeat(["p1", "test"], 4))
    assert answering(both, "try-out", "Leave it out").participants == ("p1",)
    assert answering(both, "try-out", "It is a participant").participants == ("p1", "test")


def test_trials_that_were_recorded_twice_are_asked_about():
    once = trials("AABB", trial=range(4), rt=[512, 640, 498, 777])
    twice = once.iloc[[0, 1, 1, 2, 3]]
    study = answering(twice, "equals an earlier one", "Count each once")
    assert counts(study) == [1, 1, 0, 0] and "left out 1 row recorded twice" in study.notes[0]
    assert counts(STUDY.with_responses(twice.drop(columns="trial"))) == [1, 2, 0, 0]


def test_a_form_that_was_sent_twice_is_asked_about():
    form = table("Email,c,d ann@x,A,A bo@x,B,B Ann@x,A,B")
    for which, expected in (("first", [1, 1]), ("last", [1, 0])):
        study = answering(form, "has answered already", f"Keep each person's {which}")
        assert counts(study)[2:] == expected


def test_second_presentations_are_asked_about():
    survey = table("Name,c,d,c_2 Ann,A,B,A Bo,B,B,A")
    assert counts(answering(survey, "c_2 holds choices", "It is c"))[2] == 3
    assert counts(answering(survey, "c_2 holds choices", "Leave it out"))[2] == 1
    wide = trials("AABB", response2=list("ABAB"))
    assert counts(answering(wide, "response2 holds", "More responses")) == [2, 1, 1, 0]
    assert counts(answering(wide, "response2 holds", "Leave it out")) == [1, 1, 0, 0]


def test_a_column_for_each_person():
    sheet = table("item,Ann,Bo,Cy a,A,A,B b,B,,A")
    study = answering(sheet, "none of its columns", "Ann, Bo and Cy are people")
    assert study.participants == ("Ann", "Bo", "Cy")
    assert study.observed.counts[:2].tolist() == [[2, 1], [1, 1]]


def test_labelled_points_of_a_scale_and_units_are_numbers():
    ratings = table("item,A a,x b,y c,4").replace({"x": "7 - very likely", "y": "1 (never)"})
    assert RATED.with_responses(ratings).observed.values[:3, 0].tolist() == [7, 1, 4]
    lengths = table("x,category 1cm,A 2.5cm,A 4cm,B")
    options = answer_to(lambda: cm.Study(lengths), "measurement", "x is measured")
    assert cm.Study(lengths, **options).training["x"].tolist() == [1, 2.5, 4]


@pytest.mark.parametrize("odd", [("2.5cm", "7cm"), ("2.5cm", "70mm"), ("2-3", "~7")])
def test_a_few_cells_that_are_nearly_numbers_do_not_turn_a_measure_into_names(odd):
    sizes = table("x,category 2,A {},A 3,A 6,B {},B 8,B".format(*odd))
    names = answer_to(lambda: cm.Study(sizes), f'x is "{odd[0]}"', "The values of x are names")
    assert not cm.Study(sizes, **names).continuous


def test_a_unit_beside_bare_numbers_is_dropped_only_if_it_is_known_to_be_theirs():
    sizes, numeric = table("x,category 2,A 25mm,A 6,B"), {"dimensions": {"x": "numeric"}}
    more = answer_to(lambda: cm.Study(sizes, **numeric), "without a unit", "They are all in mm")
    assert cm.Study(sizes, **numeric, **more).training["x"].tolist() == [2, 25, 6]
    headed = cm.Study(sizes.rename(columns={"x": "x_mm"}), dimensions={"x_mm": "numeric"})
    assert headed.training["x_mm"].tolist() == [2, 25, 6]


@pytest.mark.parametrize("slip", ["red.", "ｒｅｄ"])  # noqa: RUF001
def test_a_value_that_only_looks_new_is_asked_about(slip):
    hues = table(f"hue,category red,A {slip},A green,B green,B")
    apart = answer_to(lambda: cm.Study(hues), f'"red" and "{slip}"', "They are two values")
    assert cm.Study(hues, **apart).training["hue"].nunique() == 3


def test_exports_that_need_no_question():
    gorilla = trials("AABBBBBB", **{"Participant Private ID": np.repeat([901, 902], 4)})
    assert STUDY.with_responses(gorilla).participants == ("901", "902")
    jspsych = table("trial_type,item,response welcome,,space choice,a,A choice,b,B")
    assert counts(STUDY.with_responses(jspsych)) == [1, 0, 0, 0]


def test_that_one_number_is_real_does_not_undo_another_being_missing():
    training = table("x,y,category 1,2,A -99,3,A 4,5,B 6,999,B 5,4,B")
    first = answer_to(lambda: cm.Study(training), "x is -99", "-99 means missing")
    second = answer_to(lambda: cm.Study(training, **first), "y is 999", "It is real")
    read = cm.Study(training, **merged(first, second)).training
    assert (read["x"].isna().sum(), read["y"].max()) == (1, 999)


def test_columns_of_a_training_table_that_are_no_dimensions():
    coded = TRAINING.assign(cat_code=[1, 1, 2, 2])
    options = answer_to(lambda: cm.Study(coded), "repeat the category", "Leave out cat_code")
    assert cm.Study(coded, **options).dimensions == ("x",)
    shown = TRAINING.assign(presentations=[1, 5, 1, 1])
    options = answer_to(lambda: cm.Study(shown), "how often", "presentations is how often")
    assert cm.Study(shown, **options).training["frequency"].tolist() == [1, 5, 1, 1]
    with pytest.raises(cm.StudyError, match="Notes") as asked:
        cm.Study(TRAINING.assign(Notes=list("pqpq")), table("item,x t,3"))
    assert list(asked.value.answers) == ["Leave out Notes"]


def test_items_that_are_only_tested():
    marked = file("stimuli.csv", "item,x,category a,1,A b,8,B t,4,transfer")
    options = answer_to(lambda: cm.load_study(marked), "only tested", "They are only tested")
    staged = file("stimuli.csv", "item,x,category,phase a,1,A,train b,8,B,train t,4,A,test")
    for where in ({}, {"phase": "test"}):
        answer = answer_to(
            lambda where=where: cm.load_study(staged, where=where),
            "phase",
            "Learn train, and test all",
        )
        for study in (
            cm.load_study(marked, **options),
            cm.load_study(staged, where=where, **answer),
        ):
            assert (list(study.training["item"]), study.items) == (["a", "b"], ("a", "b", "t"))


@pytest.mark.parametrize(("name", "part"), [("transfer", "test"), ("results", "responses")])
def test_a_part_under_another_word_is_asked_about(tmp_path, name, part):
    TRAINING.to_csv(tmp_path / "training.csv", index=False)
    given = table("item,x t,4") if part == "test" else trials("AABB")
    given.to_csv(tmp_path / f"{name}.csv", index=False)
    options = answer_to(lambda: cm.load_study(tmp_path), f"not called {part}", f"Use it as {part}")
    study = cm.load_study(tmp_path, **options)
    assert study.items == ("t",) if part == "test" else counts(study) == [1, 1, 0, 0]


@pytest.mark.parametrize("last", [["Most common"], ["N", "Range"]])
def test_other_summaries_are_no_people(last):
    survey = table("c_A,d_A" + " 3,4" * (2 + len(last))).assign(Name=["Ann", "Bo", *last])
    assert RATED.with_responses(survey).participants == ("Ann", "Bo")


def test_a_remark_that_excludes_somebody_is_asked_about():
    both = trials("AABBBBBB", subject=np.repeat([1, 2], 4), notes=np.repeat(["", "EXCLUDE"], 4))
    assert answering(both, "several values", "Keep only the empty ones").participants == ("1",)


def test_keys_that_differ_by_a_column_are_asked_about_for_each_of_its_values():
    both, options = trials("ffjjjjff", subject=np.repeat([1, 2], 4), cb=np.repeat([1, 2], 4)), {}
    for doubt, answer in [
        ("keys may differ", "The keys differ by it"),
        ('cb is 1, what does "f"', "It means A"),
        ('cb is 1, what does "j"', "It means B"),
        ('cb is 2, what does "j"', "It means A"),
        ('cb is 2, what does "f"', "It means B"),
    ]:
        read = partial(STUDY.with_responses, both, **options)
        options = merged(options, answer_to(read, doubt, answer))
    assert counts(STUDY.with_responses(both, **options)) == [2, 2, 0, 0]


def test_empty_counts_and_several_classes():
    assert counts(STUDY.with_responses(table("item,A,B,n a,20,,20 b,,20,20")))[:2] == [20, 0]
    bare = table("item,A,B a,20, b,15,5")
    assert counts(answering(bare, "empty", "An empty count is 0", values="count"))[:2] == [20, 15]
    classes = table("class,item,A,B Mon,a,8,2 Tue,a,7,3")
    study = answering(classes, "has a row", "class says whose they are", values="count")
    assert counts(study)[0] == 15


def test_how_an_item_fared_is_no_dimension():
    scored = TRAINING.assign(accuracy=[0.9, 0.8, 0.7, 0.9])
    assert answer_to(lambda: cm.Study(scored), "accuracy", "Leave out accuracy") == {
        "dimensions": ["x"]
    }


@pytest.mark.parametrize("twin", ["ann.", "\uff41\uff4e\uff4e"])
def test_two_spellings_of_a_name_are_asked_about(twin):
    item, category = STUDY.items[0], STUDY.categories[0]
    given = table(f"participant,item,response\nann,{item},{category}\n{twin},{item},{category}")
    assert len(answering(given, "may be one person", "They are two people").participants) == 2
