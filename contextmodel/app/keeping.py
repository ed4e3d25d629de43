"""The work as text for the browser to keep, as a dashboard's kernel ends with its page.

It comes in three parts, so that a move sends only the first: the present setting; the other
settings with the steps of Undo; and the studies that were edited or uploaded, as Save gives them.
"""

import base64
import hashlib
import json
from contextlib import suppress
from dataclasses import asdict
from typing import Any
from weakref import WeakKeyDictionary

from contextmodel.app.offered import OfferedStudies
from contextmodel.app.session import Notice, Panel, Session
from contextmodel.app.setting import Setting
from contextmodel.app.state import Step, Work
from contextmodel.models.model import Model
from contextmodel.models.saving import build_known, describe_model
from contextmodel.reading.account import Account
from contextmodel.reading.load import open_study
from contextmodel.reading.sources import File
from contextmodel.reading.write import to_zip
from contextmodel.studies.errors import InputError
from contextmodel.studies.wording import listing

_STEPS = 20
_ROOM = 2_000_000  # characters; Safari holds about 2.5 million
_MOST_NUMBERS = 500_000  # a study with more would not fit, and is slow to pack


class Keeping(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._asked = False  # until the browser has handed over what it kept, it must keep that
        self._packed: WeakKeyDictionary[Model, str] = WeakKeyDictionary()
        self._rest: dict[str, Any] = {}

    def traits(self) -> dict[str, Any]:
        if not self._asked:
            return {}
        if self.state.gesture is None or not self._rest:
            self._rest = self._describe()
        return {"kept_now": json.dumps(self.state.setting.data), **self._rest}

    def _describe(self) -> dict[str, Any]:
        state, offered = self.state, self.state.offered
        studies: dict[str, str] = {}
        places: dict[Setting, int] = {}
        entries: list[dict[str, Any]] = []

        def entry(source: str, setting: Setting) -> int:
            if setting not in places:
                about = {"title": setting.study.title, "notes": setting.study.notes}
                about["read"] = setting.study.account.summary if setting.study.account else []
                if source not in offered.titles:
                    packed = self._pack(setting.opening)
                    about["study"] = name = _digest(packed)
                    if packed and len(packed) + sum(map(len, studies.values())) <= _ROOM:
                        studies[name] = packed
                places[setting] = len(entries)
                entries.append({**setting.data, **about})
            return places[setting]

        def work(of: Work) -> dict[str, Any]:
            settings = {source: entry(source, one) for source, one in of.settings.items()}
            return {"source": of.source, "settings": settings}

        # The present work comes first, and then the nearest steps, to have what room there is.
        rest: dict[str, Any] = {"work": work(state.work)}
        whole = all(one["study"] in studies for one in entries if "study" in one)
        for name, steps in (("past", state.past), ("future", state.future)):
            rest[name] = [[step.label, work(step.work)] for step in list(steps)[: -_STEPS - 1 : -1]]
        rest |= {"entries": entries, "looking": asdict(self.looking), "first": self._first()}
        return {"kept_rest": json.dumps(rest), "kept_studies": studies, "kept_whole": whole}

    def _pack(self, model: Model) -> str:
        if model not in self._packed:
            study = model.study
            size = study.design.exemplars.values.size + study.test_items.values.size
            size += sum(len(answers.value) for answers in study.answered)
            size += sum(map(len, study.images.values())) // 3
            content = to_zip(study, describe_model(model)) if size <= _MOST_NUMBERS else b""
            self._packed[model] = base64.b64encode(content).decode()
        return self._packed[model]

    def _first(self) -> list[str]:
        """Tells whether the server has since been started on something else."""
        offered = self.state.offered
        first = offered.get(offered.first)
        return [offered.first, _digest(json.dumps([first.study.title, first.data]))]

    def on_restore(self, stored: dict[str, Any] | None, reloaded: bool) -> None:
        asked, self._asked = self._asked, True
        if asked or not stored:
            return
        state, opened, rest = self.state, self.state.work, json.loads(stored["rest"])
        same_server = rest["first"] == self._first()
        outdated = [] if same_server else [rest["first"][0], state.offered.first]
        kept = _Kept(state.offered, rest["entries"], stored["studies"], outdated)
        last = kept.work(rest["work"])
        state.go_to(last or Work(opened.source, {**opened.settings, **kept.settings(rest["work"])}))
        state.past.extend(kept.steps(rest["past"]))
        state.future.extend(kept.steps(rest["future"]))
        if last:
            state.change("move", last.setting.with_data(json.loads(stored["now"])))
        if not same_server or (self.session.hosting.linked and not reloaded):
            state.change("opening of this address", opened.setting, opened.source)
        elif reloaded:
            vars(self.looking).update(rest["looking"])
        if lost := kept.lost(rest["work"]):
            text = f"This browser could not keep {listing(lost)}. Upload it again."
            self.session.notice = Notice(text, error=True)


class _Kept:
    """Rebuilds what `Keeping` described, as far as it can be."""

    def __init__(
        self,
        offered: OfferedStudies,
        entries: list[Any],
        studies: dict[str, str],
        outdated: list[str],
    ) -> None:
        self._offered, self._entries, self._studies = offered, entries, studies
        self._outdated = outdated
        self._openings: dict[str, Setting] = {}
        self._settings: dict[int, Setting] = {}

    def steps(self, newest_first: list[Any]) -> list[Step]:
        works = ((label, self.work(described)) for label, described in reversed(newest_first))
        return [Step(label, work) for label, work in works if work]

    def work(self, described: Any) -> Work | None:
        source, settings = described["source"], self.settings(described)
        return Work(source, settings) if source in settings else None

    def settings(self, work: Any) -> dict[str, Setting]:
        places = work["settings"]
        for source, place in places.items():
            if place not in self._settings and source not in self._outdated:
                entry = self._entries[place]
                # A study that was too large, or a model that is no longer here, cannot come back.
                with suppress(KeyError, InputError):
                    self._settings[place] = self._opening(source, entry).with_data(entry)
        return {source: self._settings[at] for source, at in places.items() if at in self._settings}

    def lost(self, work: Any) -> list[str]:
        back = {*self.settings(work), *self._outdated}
        return [self._entries[at]["title"] for s, at in work["settings"].items() if s not in back]

    def _opening(self, source: str, entry: Any) -> Setting:
        offered, name = self._offered, entry.get("study")
        if name is None:
            return offered.get(source)
        if name not in self._openings:
            study, settings = open_study(File("kept.zip", base64.b64decode(self._studies[name])))
            notes, read = tuple(entry["notes"]), tuple(entry["read"])
            account = Account((), remarks=notes, recalled=read) if read else None
            study = study.changed(notes=notes, account=account)
            model = build_known(study, settings, offered.known_models)
            self._openings[name] = Setting.opened(model, offered.rivals)
        return self._openings[name]


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
