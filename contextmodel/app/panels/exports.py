"""Taking it away: Save, Link, tables, Python and the report."""

import re
from dataclasses import replace

from contextmodel.analysis.problem import Problem
from contextmodel.analysis.tasks import Report
from contextmodel.app.jobs import Task
from contextmodel.app.link import to_query
from contextmodel.app.panels.fit import inputs_of_fit
from contextmodel.app.session import Notice, Panel
from contextmodel.app.state import State
from contextmodel.models.catalogue import OWN, kind_of
from contextmodel.models.saving import describe_model, unsaved_code
from contextmodel.reading.load import list_studies
from contextmodel.reading.write import to_csv, to_xlsx, to_zip
from contextmodel.reporting.report import render_report
from contextmodel.reporting.tables import cell_table, result_tables
from contextmodel.studies.errors import InputError


def file_stem(state: State) -> str:
    """A name for downloads, which says so if the responses are simulated."""
    study = state.model.study
    name = state.source if state.source in list_studies() else study.title
    stem = re.sub(r"\W+", "-", name.lower()).strip("-")[:50] or "study"
    whose = "" if state.whose == "study" else f"-{state.whose}"
    return stem + "-simulated" * study.simulated + whose


class Exports(Panel):
    def on_save(self) -> None:
        state, study, setting = self.state, self.state.model.study, self.state.setting
        about = replace(study.about, loss=setting.loss or study.about.loss, setting=setting.marks)
        content = to_zip(study.changed(about=about), describe_model(state.model))
        self.session.download(f"{file_stem(state)}.zip", content)
        if lacking := unsaved_code(state.model):
            self.session.notice = Notice(lacking)

    def on_link(self, address: str) -> None:
        state = self.state
        if state.is_own or unsaved_code(state.model):
            raise InputError(
                "A link can reopen only a study that the server has. Use Save for this one."
            )
        link = f"{address}?{to_query(state.source, state.setting)}"
        holds = "This address reopens the study, the model and all that you have set."
        lacks = " Your responses stay in this browser." * (state.whose == "mine")
        self.session.notice = Notice(holds + lacks, copyable=link)

    def on_csv(self) -> None:
        content = to_csv(cell_table(self.state.model)).encode("utf-8-sig")
        self.session.download(f"{file_stem(self.state)}-results.csv", content)

    def on_xlsx(self) -> None:
        tables = result_tables(self.state.model)
        for name in ("tipping", "validation", "bootstrap", "comparison", "individuals"):
            if (job := self.session.job(name)) and job.result is not None:
                tables[name] = job.result if name == "tipping" else job.result.table.reset_index()
                if name == "comparison" and job.result.rules is not None:
                    tables["conjunction rules"] = job.result.rules.reset_index()
        self.session.download(f"{file_stem(self.state)}-results.xlsx", to_xlsx(tables))

    def on_python(self) -> None:
        self.session.notice = Notice(
            "These lines reproduce the screen.", copyable=as_python(self.state)
        )

    def task_report(self) -> Task:
        state, reply, name = self.state, self.session.reply, f"{file_stem(self.state)}-report.html"
        model, loss, free = state.model, state.loss, state.setting.free

        def work(tell: Report) -> bytes:
            return render_report(Problem.of(model, loss, free=free), None, tell).encode()

        def send(page: bytes) -> None:
            reply({"kind": "file", "name": name}, page)

        return Task((inputs_of_fit(state), model.values.to_dict()), work, send, lasting=True)


def as_python(state: State) -> str:
    model, setting = state.model, state.setting
    if state.source in list_studies() and state.whose == "study":
        load = f"study = cm.load_study({state.source!r})"
    else:
        load = f"study = cm.load_study({file_stem(state) + '.zip'!r})  # the file that Save gives"
    options = "".join(
        f", {name}={getattr(value, '__name__', None) or repr(value)}"
        for name, value in model.options.items()
    )
    values = [f"    {name!r}: {value!r}," for name, value in model.values.to_dict().items()]
    built = f"{'' if kind_of(model) == OWN else 'cm.'}{type(model).__name__}(study{options})"
    lines = [
        "import contextmodel as cm",
        "",
        load,
        f"model = {built}.with_params({{",
        *values,
        "})",
    ]
    if state.loss:
        lines += [f"# Fit does this: cm.fit(model, free={setting.free!r}, loss={state.loss!r})"]
    return "\n".join([*lines, f"cm.explore(model, locked={setting.locked!r}, loss={state.loss!r})"])
