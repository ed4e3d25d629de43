"""What the panels of one app share."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, ClassVar

from contextmodel.app.jobs import Job, Jobs, Task
from contextmodel.app.state import State
from contextmodel.classroom.store import ClassFile
from contextmodel.classroom.trouble import TroubleBoard

# Sends a message, and perhaps a file's content, to the page that asked.
Reply = Callable[[dict[str, Any], bytes | None], None]


@dataclass(frozen=True)
class Hosting:
    """What the server that runs this app tells it."""

    served: bool = False  # as a page of its own, which a link can reopen
    linked: bool = False  # the address said what to open
    classroom: ClassFile | None = None
    join_link: str = ""
    is_student: bool = False
    trouble: TroubleBoard | None = None


@dataclass(frozen=True)
class Notice:
    text: str
    error: bool = False
    copyable: str = ""
    offer: tuple[str, str] | None = None  # a button's label and its action


@dataclass
class Looking:
    """Where a person is looking. It outlasts a reload, but is no part of Undo."""

    tab: str = "explore"
    heatmap: str = "model"
    table: str = "training"
    page: int = 0
    training: dict[str, float] = field(default_factory=dict)  # how far through it, by study
    axes: dict[str, str] = field(default_factory=dict)  # the landscape's x, y and measure
    whose: dict[str, str] = field(default_factory=dict)  # the responses asked for, by study


@dataclass
class Session:
    state: State
    hosting: Hosting = field(default_factory=Hosting)
    looking: Looking = field(default_factory=Looking)
    controls: list[str] | None = None  # the parameters, and "conjunction", to show; None for all
    parts: list[str] | None = None  # the parts of Explore to show, with no tabs; None for the app
    notice: Notice | None = None
    last_fit: tuple[object, Any] = None, None  # what it depended on, and the fit
    jobs: Jobs = field(init=False)
    reply: Reply = lambda message, content: None
    tasks: dict[str, Callable[[], Task]] = field(default_factory=dict)

    def start(self, name: str) -> None:
        self.jobs.start(name, self.tasks[name]())

    def job(self, name: str) -> Job | None:
        """The job of this name, if it is for what is now shown."""
        job = self.jobs.by_name.get(name)
        return job if job and job.task.key == self.tasks[name]().key else None

    def download(self, name: str, content: bytes) -> None:
        self.reply({"kind": "file", "name": name}, content)


class Panel:
    """A method `on_name` answers the page's action "name"; `task_name` describes the job "name".

    Its template calls its other methods inside `card` blocks, so that a failure stays in one card.
    """

    title: ClassVar[str] = ""

    def __init__(self, session: Session) -> None:
        self.session, self.state, self.looking = session, session.state, session.looking

    @property
    def has_sliders(self) -> bool:
        return True

    def settle(self) -> None:
        """Called when the sliders come to rest and after each action, to start what is due."""
