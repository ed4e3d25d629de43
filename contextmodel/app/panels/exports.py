"""Taking it away: Save, Link, tables, Python and the report."""

import re

from contextmodel.analysis.tasks import Report
from contextmodel.app.jobs import Task
from contextmodel.app.link import to_query
from contextmodel.app.session import OWN, Notice, Panel
from contextmodel.app.state import Setting
from contextmodel.models.files import describe_model, unsaved_code
from contextmodel.reporting.tables import cell_table, result_tables
from contextmodel.studies.errors import InputError
from contextmodel.studies.load import list_studies
from contextmodel.studies.write import to_csv, to_xlsx, to_zip


def file_stem(setting: Setting) -> str:
    """A name for downloads, which says so if the responses are simulated."""
    study = setting.model.study
    name = setting.source if setting.source in list_studies() else study.title
    stem = re.sub(r"\W+", "-", name.lower()).strip("-")[:50] or "study"
    return (
        stem
        + "-simulated" * study.simulated
        + {"mine": "-mine", "class": "-class"}.get(setting.whose, "")
    )


class Exports(Panel):
    def on_save(self) -> None:
        model = self.state.model
        content = to_zip(model.study, describe_model(model))
        self.session.download(f"{file_stem(self.state.setting)}.zip", content)
        if lacking := unsaved_code(model):
            self.session.notice = Notice(lacking)

    def on_link(self, address: str) -> None:
        setting = self.state.setting
        if setting.source.startswith(OWN) or unsaved_code(setting.model):
            raise InputError(
                "A link can reopen only a study that the server has. Use Save for this one."
            )
        link = f"{address}?{to_query(setting)}"
        self.session.notice = Notice(
            "This address reopens the study, model and values.", copyable=link
        )

    def on_csv(self) -> None:
        content = to_csv(cell_table(self.state.model)).encode("utf-8-sig")
        self.session.download(f"{file_stem(self.state.setting)}-results.csv", content)

    def on_xlsx(self) -> None:
        tables = result_tables(self.state.model)
        for name in ("tipping", "validation", "bootstrap", "comparison"):
            if (job := self.session.job(name)) and job.result is not None:
                tables[name] = job.result if name == "tipping" else job.result.table.reset_index()
        self.session.download(f"{file_stem(self.state.setting)}-results.xlsx", to_xlsx(tables))

    def on_python(self) -> None:
        self.session.notice = Notice(
            "These lines reproduce the screen.", copyable=as_python(self.state.setting)
        )

    def task_report(self) -> Task:
        setting, reply = self.state.setting, self.session.reply

        def work(tell: Report) -> bytes:
            from contextmodel.reporting.report import render_report

            return render_report(setting.model, setting.loss, setting.free, 0, None, tell).encode()

        def send(page: bytes) -> None:
            reply({"kind": "file", "name": f"{file_stem(setting)}-report.html"}, page)

        return Task((setting.model.study, setting.model.declaration), work, send)


def as_python(setting: Setting) -> str:
    model = setting.model
    if setting.source in list_studies() and setting.whose == "study":
        load = f"study = cm.load_study({setting.source!r})"
    else:
        load = f"study = cm.load_study({file_stem(setting) + '.zip'!r})  # the file that Save gives"
    options = "".join(
        f", {name}={getattr(value, '__name__', None) or repr(value)}"
        for name, value in model.options.items()
    )
    values = [f"    {name!r}: {value!r}," for name, value in model.values.to_dict().items()]
    built = f"{'cm.' if model.kind else ''}{type(model).__name__}(study{options})"
    lines = [
        "import contextmodel as cm",
        "",
        load,
        f"model = {built}.with_params({{",
        *values,
        "})",
    ]
    return "\n".join([*lines, "cm.explore(model)"])
