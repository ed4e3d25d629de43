import io

import pandas as pd
import pytest

import contextmodel as cm
from contextmodel.models.predicting import expected_responses
from contextmodel.reading.write import to_xlsx
from contextmodel.resources import DATA
from tests.app.driver import Driver


@pytest.fixture
def app(diseases):
    app = Driver(diseases)("tab", "data")
    app.slider("s[D1]").value = 0.5
    return app


def test_the_model_follows_an_edit_and_keeps_its_values(app, diseases):
    app("edit", "type_in", "training", 0, 1, "Y")
    assert app.model.params["s[D1]"] == 0.5
    assert app.model.params["w[A:D1=A]"] == pytest.approx(2.5 / 3)
    assert app.model.study.simulated and diseases.study.training.loc[0, "D1"] == "A"
    assert app("undo").model.study is diseases.study


def test_rows_and_dimensions_come_and_go(app):
    before = app.model.predict()
    assert app("edit", "add_dimension").model.predict().equals(before)
    assert "s[Age]" in app("edit", "rename_dimension", "D4", "Age").model.params
    assert app("edit", "remove_dimension", "Age").model.predict().equals(before)
    assert len(app("edit", "add_rows", "training").model.study.training) == 17
    assert len(app("edit", "add_rows", "test").model.predict()) == 6


def test_responses_follow_a_renamed_item_and_leave_with_a_removed_one(app):
    r = app.model.score().r
    assert app("edit", "type_in", "test", 0, 0, "first").model.score().r == r
    assert app("edit", "remove_row", "test", 1).model.score().cells == 24
    assert "Removed 120 rows of responses" in app.notice


def test_a_paste_grows_the_table(app):
    app("edit", "paste", "test", 4, 0, "item\tD1\tD2\tD3\r\nXXB\tX\tX\tC\r\nnew\tZ\tA\tB\r\n")
    assert app.model.study.test.iloc[4:].to_numpy().tolist() == [["XXB", *"XXC"], ["new", *"ZAB"]]


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (("type_in", "training", 6, 4, ""), "row 7: the category is empty"),
        (("type_in", "test", 0, 0, "CYB"), "two test items"),
        (("set_kind", "D1", "numeric"), "not a number"),
        (("rename_dimension", "D1", "d2"), "a name of its own"),
        (("paste", "test", 0, 3, "a\tb"), "room for 1"),
    ],
)
def test_a_failed_edit_changes_nothing(app, edit, message):
    before = app.model
    assert message in app("edit", *edit).notice and app.model is before
    assert app("edit", "add_rows", "test").notice == ""


def test_the_last_exemplar_of_a_rated_category_stays():
    app = Driver(cm.load_model("rectangles"))("edit", "remove_row", "training", 3)
    assert "no exemplar of O" in app("edit", "remove_row", "training", 2).notice
    assert app("remove_responses")("edit", "remove_row", "training", 2).model.study.categories == (
        "X",
    )


def test_a_filled_template_becomes_the_responses(app):
    sheet = pd.read_excel(io.BytesIO(app("template", "xlsx").download), engine="calamine")
    sheet.iloc[:, 2:] = expected_responses(app.model)
    app.upload("responses", marks_xlsx=to_xlsx({"responses": sheet}))
    assert "ratings for 5 of 5 test items" in app.notice
    assert app.model.score().max_abs < 1e-9 and not app.model.study.simulated


def test_a_failed_upload_changes_nothing_and_the_next_works(app):
    before = app.model
    assert "damaged" in app.upload("study", a_zip=b"PK nonsense").notice
    assert "off the scale" in app.upload("responses", a_csv=b"item,A\nABY,11").text
    assert "limit is 100 MB" in app("uploaded", "study", 2**30).notice
    assert app.model is before
    assert app("pasted", "item\tA\nABY\t1\nCYB\t2").model.score().cells == 2


def test_the_form_can_say_all_that_the_library_can(faces):
    rows = "face,key,phase,group\n4,l,learn,x\n4,a,test,x\n7,l,test,x\n7,a,test,y\n"
    app = Driver(faces).upload(
        "responses", p1_csv=rows.encode(), p2_csv=f"{rows}7,space,test,x".encode()
    )
    assert app.model is faces
    app("choose", "column", "item", "0", "face")("choose", "column", "response", "0", "key")
    app("answer", "Keep only test")("answer", "Keep only x")("choose", "key", "", "l", "A")
    assert 'The response "a" spells a category' in app.text
    assert "“a” stands for" in app.text and "“space” stands for" in app.text
    app("answer", "It means B")("choose", "key", "", "space", "(no response)")
    assert "4 choices for 2 of 16 test items from 2 participants" in app.text
    assert app("accept").model.study.observed.counts[:2].tolist() == [[0, 2], [2, 0]]
    assert "4 of 9 rows of 2 tables" in app.notice and "where phase is not test" in app.notice

    titles = app.session.state.titles
    app("review")("choose", "keep", "group", "y", True)("accept")
    assert app.model.study.observed.counts[:2].tolist() == [[0, 2], [2, 2]]
    assert app.session.state.titles == titles and "Pooled over group" in app.text


def test_no_participant_column_stays_chosen(faces):
    app = Driver(faces)("pasted", "subject\titem\tresponse\n1\t4\tA\n2\t4\tB")
    assert len(app.model.study.participants) == 2
    app("review")("choose", "column", "participant", "0", "")
    assert app("accept").model.study.participants == ()


def test_keys_that_differ_by_a_column_can_be_given_in_the_form(faces):
    app = Driver(faces)("pasted", "item\tresponse\torder\n4\tf\t1\n4\tf\t2\n4\tf\t2")
    app("choose", "keys_by", "order")("choose", "key", "1", "f", "A")(
        "choose", "key", "2", "f", "B"
    )
    assert app("accept").model.study.observed.counts[0].tolist() == [1, 2]


def test_a_whole_study_can_be_asked_about(app):
    table = b"item,x,y,category\na,1,2,A\nb,-99,3,A\nc,4,5,B\nd,6,5,B\n"
    assert "far from its other values" in app.upload("study", training_csv=table).text
    app("answer", "-99 means missing")("choose", "dimension", "y", False)
    assert "no values" in app.text
    study = app("choose", "dimension", "y", True)("accept").model.study
    assert study.training["x"].isna().sum() == 1


def test_a_new_study_owes_nothing_to_the_last(app):
    app("new_study")("edit", "describe", "title", "Mine")("edit", "describe", "source", "My class")
    app("pasted", "item\tA\tB\na\t9\t1\nb\t8\t2\nc\t3\t7")
    study = app.model.study
    assert (study.kind.column, study.scale, study.source) == ("count", None, "My class")
    assert "Remove them first" in app("edit", "set_responses", "ratings").notice
    app("remove_responses")("edit", "set_responses", "ratings")("edit", "set_scale", 1, "9")
    assert app.model.study.scale == (1, 9) and study.title.endswith("Mine")


def test_a_pasted_table_with_its_header_replaces_the_old_one(app):
    app("edit", "paste", "training", 0, 0, "D1\tD2\tD3\tcategory\nA\tB\tY\tA\nC\tY\tB\tB\n")
    study = app.model.study
    assert len(study.training) == 2 and len(study.items) == 5 and study.answers is None
    assert study.source.startswith("Changed from") and app.model.params["s[D1]"] == 0.5
    study = app("paste_table", "training", "size\tcategory\n1\tS\n2\tS\n8\tL\n").model.study
    assert (study.dimensions, study.scale, study.source) == (("size",), None, "")


def test_a_whole_study_from_its_files_and_from_save(app):
    saved, model = app("save").download, app.model
    files = {
        file.name.replace(".", "_"): file.read_bytes() for file in (DATA / "rectangles").iterdir()
    }
    assert app.upload("study", **files).model.score().sse == cm.load_model("rectangles").score().sse
    assert app.upload("study", a_zip=saved).model.predict().equals(model.predict())


def test_a_paste_keeps_its_gaps_and_follows_its_headers(app):
    app("edit", "paste", "training", 0, 1, "Z\n\nZ\n")
    assert list(app.model.study.training["D1"][:3].fillna("")) == ["Z", "", "Z"]
    app("edit", "paste", "test", 0, 0, "item\tD3\tD1\nZZZ\tC\tX\n")
    assert list(app.model.study.test.iloc[0]) == ["ZZZ", "X", "B", "C"]
    assert "Removed 120 rows" in app.notice


def test_the_account_outlasts_edits_and_a_reload():
    app = Driver()("restore", None, False)("study", "five-four-faces")
    app.upload("responses", r_csv=b"item,response,age\n4,A,20\n7,,20\n")
    app("edit", "describe", "title", "Mine")("edit", "type_in", "training", 0, 0, "first")
    assert "skipped" not in app.notice and "Change how it is read" in app("tab", "data").text
    for one in (app, app.reloaded()):
        one("tab", "data")
        assert "1 of 2 rows of r.csv" in one.text and "Columns left out: age" in one.text


def test_reading_again_replaces_the_old_reading_under_its_new_name(faces):
    app = Driver(faces)("pasted", "subject\titem\tresponse\n1\t4\tA\n2\t4\tB")
    entries = len(app.session.state.titles)
    app("review")("edit", "describe", "title", "Mine")("choose", "column", "participant", "0", "")
    study = app("accept").model.study
    assert (study.title, study.participants, len(app.session.state.titles)) == ("Mine", (), entries)


def test_a_table_pasted_over_a_new_study_keeps_what_was_said_of_it(app):
    app("new_study")("edit", "describe", "title", "Mine")("edit", "set_responses", "ratings")
    entries = len(app.session.state.titles)
    study = app("paste_table", "training", "size\tcategory\n1\tS\n2\tS\n8\tL\n").model.study
    assert (study.title, study.scale, study.dimensions) == ("Mine", (1, 7), ("size",))
    assert len(app.session.state.titles) == entries and "3 exemplars" in app.notice


def test_a_file_under_no_parts_name_can_be_ticked_into_a_study(app):
    training, answers = b"item,x,category\na,1,A\nb,5,B\n", b"item,response\na,A\nb,A\n"
    app.upload("study", training_csv=training, monday_csv=answers)("review")
    assert app("choose", "file", "monday.csv", True)("accept").model.study.answers is not None


def test_files_are_not_read_again_onto_items_that_were_renamed(faces):
    app = Driver(faces)("pasted", "item\tresponse\n4\tA\n7\tB")("review")
    app("edit", "type_in", "test", 0, 0, "four")
    assert "should" not in app.text and "upload them again" in app.text
    assert app("review")("accept").model.study.responses["item"].tolist() == ["four", "7"]


def test_test_items_that_are_the_exemplars_follow_them(app):
    app("new_study")
    for row, words in enumerate(["red", "red", "blue", "blue"]):
        app("edit", "type_in", "training", row, 1, words)
    assert list(app.model.predict()["A"]) == pytest.approx([5 / 6, 5 / 6, 1 / 6, 1 / 6])
    app("edit", "add_rows", "test")("edit", "type_in", "test", 4, 1, "green")
    app("edit", "add_rows", "training")("edit", "type_in", "training", 0, 0, "first")
    test = app("edit", "remove_row", "training", 1).model.study.test
    assert list(test["item"]) == ["first", "c", "d", "new 6", "new 5"]
    assert list(test["D1"]) == ["red", "blue", "blue", "blue", "green"]


def test_test_items_that_people_answered_stay_as_they_were_shown(faces):
    app = Driver(faces)("edit", "type_in", "training", 0, 1, "0")
    assert app.model.study.test.equals(faces.study.test)
    assert not app.model.study.training.equals(faces.study.training)


def test_an_uploaded_study_goes_by_its_files_name(app):
    table = b"item,size,category\n1,small,A\n2,large,B\n"
    assert app.upload("study", wugs_csv=table).model.study.title == "wugs"
    assert app.upload("study", stimuli_csv=table).model.study.title == "Your study"


def test_typing_drops_no_unit_and_respells_no_category(app):
    table = b"item,size (cm),category\n1,2,Edible\n2,3,Edible\n3,6,Poisonous\n4,8,Poisonous\n"
    app.upload("study", caps_csv=table)("edit", "type_in", "training", 0, 1, "25 mm")
    assert "without a unit" in app.notice and app.model.study.training["size (cm)"][0] == 2
    app("edit", "type_in", "training", 0, 2, "poisonous")
    assert app.model.study.categories == ("Poisonous", "Edible")
    app("edit", "type_in", "training", 0, 2, "POISONOUS")
    assert app.model.study.categories == ("POISONOUS", "Edible")
