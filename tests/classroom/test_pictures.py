import base64
from dataclasses import replace
from itertools import product
from xml.etree import ElementTree

import pandas as pd
import pytest

import contextmodel as cm
from contextmodel.classroom.drawings import FAMILIES
from contextmodel.classroom.experiment import Experiment
from contextmodel.classroom.pictures import features_of, looks_of
from contextmodel.classroom.screens import page
from contextmodel.reading.editing import Draft
from contextmodel.server.serve import open_class
from tests.app.driver import Driver

SVG = '<svg xmlns="http://www.w3.org/2000/svg"><script>alert({})</script></svg>'


def shown(study, look):
    return base64.b64decode(looks_of(study).sources[look.picture].partition(",")[2]).decode()


@pytest.mark.parametrize("family", FAMILIES.values(), ids=FAMILIES)
def test_every_value_of_every_feature_changes_a_drawing(family):
    settings = list(product(*(names or (0, 0.5, 1) for names in family.features.values())))
    drawn = {family.svg(dict(zip(family.features, one, strict=True))) for one in settings}
    assert len(drawn) == len(settings) and all(len(ElementTree.fromstring(svg)) for svg in drawn)


@pytest.mark.parametrize("name", ["five-four-shapes", "five-four-faces", "rectangles", "colours"])
def test_each_item_of_a_perceptual_study_has_a_picture_of_its_own(name):
    study = cm.load_study(name)
    assert len({look.picture for look in looks_of(study).items}) == len(study.items)
    assert "drawings are ours" in study.source
    assert all(
        one.source.startswith("data:")
        for one in cm.plot(cm.load_model(name), "heatmap").layout.images
    )


def test_a_drawing_agrees_with_its_words():
    study = cm.load_study("five-four-shapes")
    for look in looks_of(study).items:
        words, svg = dict(look.words), shown(study, look)
        assert ("#f59b23" in svg) == (words["Colour"] == "orange")
        count = svg.count("<polygon" if words["Form"] == "triangle" else "<circle")
        assert count == (1 if words["Number"] == "just one" else 2)


def test_any_structure_can_be_drawn_and_an_edit_redraws_it():
    app = Driver()("new_study")("drawing", "faces")("feature", "D1", "nose_length")
    before = [look.picture for look in looks_of(app.model.study).exemplars]
    assert len(set(before)) == 4 and set(before) <= app.app.pictures.keys()
    app("edit", "rename_dimension", "D1", "nose")("edit", "type_in", "training", 0, 1, "1")
    assert [look.picture for look in looks_of(app.model.study).exemplars] == [
        before[2],
        *before[1:],
    ]
    app("drawing", "shapes")("feature", "D2", "line")("edit", "type_in", "training", 0, 2, "2")
    assert "D2 has 3 values, and line can show 2" in app("tab", "data").text


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "pics").mkdir()
    for number in range(3):
        (tmp_path / "pics" / f"p{number}.svg").write_text(SVG.format(number))
    rows = "item,x,category,image\na,1,A,pics/p0.svg\nb,2,B,pics\\P1.svg\nc,3,B,p2.svg\n"
    (tmp_path / "training.csv").write_text(rows)
    return tmp_path


def test_a_studys_own_images_go_everywhere_as_images_only(folder, tmp_path_factory):
    model, elsewhere = cm.load_model(folder), tmp_path_factory.mktemp("saved")
    edited = Driver(model)("edit", "type_in", "test", 0, 0, "first").model.study
    files = {file.name.replace(".", "_"): file.read_bytes() for file in folder.rglob("*.*")}
    for study in (
        cm.load_study(cm.save(model, elsewhere / "a.zip")),
        open_class(elsewhere / "class.db", model).experiment.study,
        Driver().upload("study", **files).model.study,
        edited,
    ):
        assert [shown(study, look) for look in looks_of(study).items] == list(
            map(SVG.format, range(3))
        )
        assert study.dimensions == ("x",)
    offline = page(Experiment(model.study), "key", in_class=False)
    assert "alert(" not in offline and offline.count("data:image/svg+xml;base64") == 3


def test_images_can_be_named_after_their_items(folder):
    (folder / "training.csv").write_text("item,x,category\np0,1,A\np1,2,B\n")
    for study in (cm.load_study(folder), cm.Study(folder / "training.csv", images=folder / "pics")):
        assert shown(study, looks_of(study).items[1]) == SVG.format(1)


def test_an_image_that_is_missing_or_too_large_is_named(folder):
    (folder / "pics/p2.svg").unlink()
    study = cm.load_study(folder)
    assert "There is no image for p2.svg" in " ".join(study.notes)
    assert Experiment(study).obstacle == "There is no picture of c."
    (folder / "pics/p2.svg").write_bytes(bytes(2**20 + 1))
    with pytest.raises(cm.StudyError, match=r"p2\.svg is too large"):
        cm.load_study(folder)


def test_what_a_person_sees_is_part_of_the_fingerprint(faces):
    about = faces.study.about
    redrawn = replace(about, presentation={**about.presentation, "drawing": "figures"})
    studies = faces.study, faces.study.changed(about=redrawn), cm.load_study("five-four-shapes")
    assert len({Experiment(study).fingerprint for study in studies}) == 3


def test_values_are_drawn_as_their_words_say():
    training = {
        "colour": ["Black", "red", "other"],
        "form": ["square", "triangle", "square"],
        "size": ["small", "large", "medium"],
        "number": [2, 4, 4],
        "category": ["A", "B", "B"],
    }
    study = cm.Study(
        pd.DataFrame(training), dimensions=[*training][:4], presentation={"drawing": "figures"}
    )
    meant = [("black", "square", 0, 2), ("red", "triangle", 1, 4), ("blue", "square", 0.5, 4)]
    family = FAMILIES["figures"]
    assert [shown(study, look) for look in looks_of(study).exemplars] == [
        family.svg(dict(zip(family.features, one, strict=True))) for one in meant
    ]


def test_a_pasted_table_keeps_the_drawing():
    app = Driver()("new_study")("drawing", "faces")("feature", "D1", "nose_length")
    app("paste_table", "training", "item\tu\tv\tcategory\na\t0\t1\tA\nb\t1\t0\tB")
    assert features_of(app.model.study) == {"u": "eye_height", "v": "eye_separation"}


def test_a_typing_slip_loses_no_image_and_a_missing_one_can_be_added(folder):
    (folder / "pics/p2.svg").unlink()
    app = Driver(cm.load_model(folder))
    for name in ("slip.svg", "p0.svg"):
        for table in ("training", "test"):
            column = list(Draft.of(app.model.study).tables[table]).index("image")
            app("edit", "type_in", table, 0, column, name)
    assert Experiment(app.model.study).obstacle == "There is no picture of c."
    assert "No item has stray.svg" in app.upload("study", stray_svg=b"<svg/>").notice
    study = app.upload("responses", p2_svg=SVG.format(2).encode()).model.study
    assert [shown(study, look) for look in looks_of(study).items] == [*map(SVG.format, range(3))]
    assert "no image" not in " ".join(study.notes) and app.notice == "Added 1 image."


def test_a_row_that_names_no_image_takes_its_items(folder):
    (folder / "training.csv").write_text("item,x,category,image\na,1,A,p0.svg\np1,2,B,\nc,3,B,\n")
    study = cm.load_study(folder)
    assert shown(study, looks_of(study).items[1]) == SVG.format(1)
    assert "There is no image for c." in study.notes


def test_a_dimension_drives_the_feature_of_its_name():
    table = {"Size": ["small", "large"], "x": [1, 2], "Shape": "circle", "Color": ["red", "blue"]}
    draft = Draft.of(cm.Study(pd.DataFrame(table).assign(category=["A", "B"])))
    draft.present(drawing="figures")
    driven = {"Size": "size", "Shape": "form", "Color": "colour", "x": "number"}
    assert features_of(draft.finish()) == driven
