"""`contextmodel serve`: the dashboard, for one person or for a class."""

import errno
import io
import os
import secrets
import shutil
import socket
import sys
import tempfile
import threading
import webbrowser
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlencode

from tornado.netutil import bind_sockets
lazy import psutil
lazy import segno

from contextmodel.classroom.experiment import Experiment
from contextmodel.classroom.store import ClassFile
from contextmodel.classroom.trouble import TroubleBoard
from contextmodel.models.model import Model
from contextmodel.models.saving import describe_model, load_model, save
from contextmodel.reading.write import to_zip, write_whole
from contextmodel.resources import DEFAULT_STUDY, NOTEBOOK
from contextmodel.server.visitor import warm_up
from contextmodel.studies.errors import StudyError

USUAL_PORT = 8866


def serve(
    model: Model | None,
    *,
    host: str | None,
    port: int | None,
    browser: bool,
    class_path: Path | None,
    token: bool,
    max_visitors: int,
) -> None:
    """Serve `model`; or else the class's own, or the default."""
    classroom = None
    if class_path:
        classroom = open_class(class_path, model)
        model = model or load_model(classroom.saved_study)
    warm_up()
    # jsonschema can do without this checker of addresses, which takes most of a second to load.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    from contextmodel.server.dashboard import Dashboard
    from contextmodel.server.students import Hall

    settings = classroom.settings if classroom else {}
    address = host or "localhost"
    sockets = _bind(address, settings.get("port") if port is None else port)
    port = sockets[0].getsockname()[1]
    secret = settings.get("token", secrets.token_hex(12)) if token and host else ""

    # On this machine alone, every visitor is the lecturer.
    lecturer = settings.get("lecturer", secrets.token_hex(12)) if host else ""

    def link(name: str, path: str, **query: str) -> str:
        fields = urlencode(
            {key: value for key, value in {"token": secret, **query}.items() if value}
        )
        name = f"[{name}]" if ":" in name else name
        return f"http://{name}:{port}/{path}{'?' * bool(fields)}{fields}"

    everywhere = address in ("0.0.0.0", "::")
    own = link("localhost" if everywhere else address, "", lecturer=lecturer)
    public = _network_name() if everywhere else address
    join = link(public, "join") if classroom else link(public, "", tab="take-part") if host else ""

    def announce() -> None:
        if browser:
            threading.Thread(target=webbrowser.open, args=(own,), daemon=True).start()
        _announce(own, join)

    _allow_many_files()
    with tempfile.TemporaryDirectory(prefix="contextmodel-") as folder:
        # The served folder holds the notebook alone, so there is no file of the user's to fetch.
        notebook = Path(folder, "served", NOTEBOOK.name)
        notebook.parent.mkdir()
        shutil.copy(NOTEBOOK, notebook)
        if model is not None:
            os.environ["CONTEXTMODEL_STUDY"] = str(save(model, Path(folder, "study.zip")))
        board = TroubleBoard(Path(folder, "trouble"))
        board.create()
        os.environ["CONTEXTMODEL_TROUBLE"] = str(board.path)
        dashboard = Dashboard(notebook, address, secret, lecturer, max_visitors, board)
        if classroom:
            classroom.remember("port", port)
            dashboard.cookie_secret = settings["cookie_secret"]
            dashboard.hall = Hall(classroom, os.environ["CONTEXTMODEL_STUDY"], board)
            os.environ.update(CONTEXTMODEL_CLASS=str(classroom.path), CONTEXTMODEL_JOIN=join)
        dashboard.run(sockets, announce)


def _announce(own: str, join: str) -> None:
    """The students' link comes last, so that it is the one that gets copied."""
    print(f"The dashboard is at {own}\nPress Ctrl+C to stop it.", flush=True)
    if join:
        print("That link is yours alone." * ("lecturer=" in own))
        with suppress(UnicodeEncodeError):  # a Windows console that is piped has no blocks
            segno.make(join, error="l").terminal(code := io.StringIO(), compact=True, border=2)
            print(code.getvalue(), end="")
        print(f"Others join at {join}", flush=True)


def _allow_many_files() -> None:
    """macOS starts with 256, and each visitor takes about 15."""
    with suppress(ImportError, ValueError):
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = 10_240 if hard == resource.RLIM_INFINITY else min(10_240, hard)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))


def open_class(path: Path, model: Model | None) -> ClassFile:
    """The class in this file; or a new one, which will take this model's study or the default."""
    if not path.exists():
        taken = model or load_model(DEFAULT_STUDY)
        experiment = Experiment(taken.study)
        if experiment.obstacle:
            raise StudyError(f"A class cannot take this study. {experiment.obstacle}")
        saved = to_zip(taken.study, describe_model(taken))
        write_whole(path, ClassFile.blank(saved), private=True)
    classroom = ClassFile(path)
    if model and not classroom.is_of(Experiment(model.study)):
        raise StudyError(
            f"{path.name} holds a class's answers to another study. Leave the study out to go on "
            "with that class, or give a new file name."
        )
    classroom.make_ready()
    return classroom


def _bind(host: str, port: int | None) -> list[socket.socket]:
    """The port asked for, which links may depend on; or else the first free one from the usual."""
    for candidate in range(USUAL_PORT, USUAL_PORT + 50) if port is None else [port]:
        try:
            return bind_sockets(candidate, host, backlog=1024)
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise OSError(
                    f"Cannot listen on {host}: {error.strerror}. Check --host and --port."
                ) from error
    raise OSError(
        f"Port {candidate} is in use. Stop what is using it, or give another with --port."
    )


def _network_name() -> str:
    """This machine's address on its network, or failing that its name."""
    running = {name for name, state in psutil.net_if_stats().items() if state.isup}
    found = [
        address.address
        for name, addresses in psutil.net_if_addrs().items()
        for address in addresses
        if address.family == socket.AF_INET
        and name in running
        and not name.startswith(("lo", "docker", "br-", "veth", "virbr", "vEthernet", "utun"))
        and not address.address.startswith(("127.", "169.254."))
    ]
    return found[0] if found else socket.gethostname()
