"""What the panels of one app share."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

from contextmodel.app.jobs import Job, Jobs, Task
from contextmodel.app.state import Setting, State
from contextmodel.classroom.store import ClassFile
from contextmodel.models.files import Rivals, load_model
from contextmodel.models.model import Model
from contextmodel.studies.errors import InputError
from contextmodel.studies.load import bundled_titles

OWN = "own-"
SERVED = "served"
_MOST_OWN_STUDIES = 5

# Sends a message, and perhaps a file's content, to the page that asked.
Reply = Callable[[dict[str, Any], bytes | None], None]


@dataclass(frozen=True)
class Hosting:
    """What the server that runs this app tells it."""

    served: bool = False  # as a page of its own, which a link can reopen
    classroom: ClassFile | None = None
    join_link: str = ""


@dataclass(frozen=True)
class Notice:
    text: str
    error: bool = False
    copyable: str = ""


class Shelf:
    """The studies in the picker: the bundled ones, a served one and the user's last few."""

    def __init__(self) -> None:
        self.titles = bundled_titles()
        self._models: dict[str, Model] = {}
        self._added = 0

    def new_entry(self) -> str:
        self._added += 1
        return f"{OWN}{self._added}"

    def put(self, model: Model, source: str) -> str:
        self._models[source], self.titles[source] = model, model.study.title
        for old in [name for name in self._models if name.startswith(OWN)][:-_MOST_OWN_STUDIES]:
            del self._models[old], self.titles[old]
        return source

    def get(self, source: str) -> Model:
        # Only what is listed can be opened, so no message or link can name a file.
        if source not in self.titles:
            raise InputError("There is no such study here.")
        if source not in self._models:
            self._models[source] = load_model(source)
        return self._models[source]


@dataclass
class Session:
    state: State
    shelf: Shelf
    hosting: Hosting = field(default_factory=Hosting)
    rivals: Rivals = ()
    controls: list[str] | None = None  # the parameters, and "conjunction", to show; None for all
    parts: list[str] | None = None  # the parts of Explore to show, with no tabs; None for the app
    tab: str = "explore"
    notice: Notice | None = None
    jobs: Jobs = field(init=False)
    reply: Reply = lambda message, content: None
    tasks: dict[str, Callable[[], Task]] = field(default_factory=dict)

    def start(self, name: str) -> None:
        self.jobs.start(name, self.tasks[name]())

    def job(self, name: str) -> Job | None:
        """The job of this name, if it is for what is now shown."""
        job = self.jobs.by_name.get(name)
        return job if job and job.key == self.tasks[name]().key else None

    def download(self, name: str, content: bytes) -> None:
        self.reply({"kind": "file", "name": name}, content)

    def adopt(self, setting: Setting, undo_as: str, in_place: bool = False) -> None:
        """Show a study of the user's, and keep it in the picker: as a new entry, or in place."""
        source = setting.source if in_place else self.shelf.new_entry()
        self.state.show(replace(setting, source=source), undo_as)
        self.shelf.put(setting.opening, source)


class Panel:
    """A method `on_name` answers the page's action "name"; `task_name` describes the job "name"."""

    title: ClassVar[str] = ""

    def __init__(self, session: Session) -> None:
        self.session, self.state = session, session.state

    @property
    def has_sliders(self) -> bool:
        return True

    def context(self) -> dict[str, Any]:
        """What its template needs."""
        return {}

    def settle(self) -> None:
        """Called when the sliders come to rest and after each action, to start what is due."""
