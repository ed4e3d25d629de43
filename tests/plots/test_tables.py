import contextmodel as cm
from contextmodel.reporting.tables import cell_table


def test_no_rating_is_predicted_for_a_category_that_nobody_rated():
    model = cm.load_model("rectangles")
    table = cell_table(model).set_index(["category", "item"])
    assert table.loc["X", "predicted"].isna().all()
    assert list(table.loc["O", "predicted"]) == list(1 + model.predict()["O"])
