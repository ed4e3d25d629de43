"""The `contextmodel` command. Its imports are lazy, so that --help is instant."""

import argparse
import os
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

lazy import pandas as pd

import contextmodel as cm
from contextmodel.studies.errors import InputError
from contextmodel.studies.wording import listing
lazy from contextmodel.classroom.experiment import Experiment
lazy from contextmodel.classroom.screens import page
lazy from contextmodel.classroom.store import ClassFile
lazy from contextmodel.models.catalogue import KINDS, switched
lazy from contextmodel.models.conditions import stacked
lazy from contextmodel.models.model import as_model
lazy from contextmodel.reading.account import Reading
lazy from contextmodel.reading.flags import arguments_of, for_the_command_line
lazy from contextmodel.reading.sources import read_sheets
lazy from contextmodel.reading.study import answered
lazy from contextmodel.reading.write import to_csv, write_whole
lazy from contextmodel.resources import DEFAULT_STUDY
lazy from contextmodel.server.lab import lab as open_lab
lazy from contextmodel.server.serve import serve as open_dashboard
lazy from contextmodel.studies.cells import number

Options = argparse.Namespace
_STUDY_HELP = "a bundled study's name, or a folder, zip or workbook"
_FITTING = ("loss", "free", "shared", "by", "starts", "seed")


def main(arguments: Sequence[str] | None = None) -> int:
    given = list(sys.argv[1:] if arguments is None else arguments)
    if not given or given[0] not in ("-h", "--help", *(run.__name__ for run in COMMANDS)):
        given.insert(0, "serve")
    options = _parser().parse_args(given)
    try:
        options.run(options)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (ValueError, OSError) as error:
        print(f"contextmodel: {for_the_command_line(error)}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="contextmodel", description=cm.__doc__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(run: Callable[[Options], None]) -> argparse.ArgumentParser:
        one = commands.add_parser(run.__name__, help=run.__doc__, description=run.__doc__)
        one.set_defaults(run=run)
        return one

    serving, notebooks, *analyses, exporting = map(command, COMMANDS)
    _, fitting, comparing, reporting, experimenting = analyses
    for one in (serving, *analyses):
        one.add_argument("study", nargs="?" if one is serving else None, help=_STUDY_HELP)
        _add_study_options(one)
    for one in (serving, notebooks):
        one.add_argument("--port", type=_within(0, 65535), metavar="N")
        one.add_argument("--no-browser", action="store_true", help="do not open a browser")
    for one in (fitting, comparing, reporting):
        one.add_argument(
            "--shared", nargs="*", metavar="NAME", help="what conditions share; by default all"
        )
        one.add_argument("--loss", help="max_abs, mean_abs, sse or nll")
        one.add_argument("--free", nargs="+", metavar="NAME", help="parameters or groups to fit")
        one.add_argument("--seed", type=_within(0, 2**63), default=0, metavar="N")
        one.add_argument("--jobs", type=int, metavar="N", help="processes to use; -1 for all cores")

    serving.add_argument(
        "--class", dest="class_file", type=Path, metavar="FILE", help="keep a class's answers here"
    )
    serving.add_argument("--host", help="listen here, such as 0.0.0.0, and show a join link")
    serving.add_argument(
        "--no-token", action="store_true", help="let in anyone who can reach --host"
    )
    serving.add_argument(
        "--max-visitors", type=_within(1, 10_000), default=50, metavar="N", help="default 50"
    )
    notebooks.add_argument("folder", nargs="?", type=Path, default=Path("contextmodel-lab"))
    for one in (fitting, comparing):
        one.add_argument("--starts", type=_within(1, 10**6), default=8, metavar="N")
        one.add_argument("--by", choices=["participant"], help="take each one on their own")
    fitting.add_argument("--save", type=Path, metavar="FILE.zip", help="save the fitted model")
    for one in (reporting, experimenting):
        one.add_argument("-o", "--output", type=Path, metavar="FILE.html")
    exporting.add_argument("class_file", type=Path, metavar="FILE")
    exporting.add_argument("-o", "--output", type=Path, metavar="FILE.zip")
    return parser


def _add_study_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("the model and the data")
    group.add_argument("--model", metavar="KIND", help="a built-in model, such as gcm or alcove")
    group.add_argument("--guessing", action="store_true", help="add the parameter guess")
    group.add_argument("--responses", nargs="+", metavar="PATH", help="use these responses")
    kinds = ["rating", "count", "proportion", "error", "accuracy"]
    group.add_argument("--values", choices=kinds, help="what bare numbers are")
    group.add_argument(
        "--stopped", choices=["learned", "missing"], help="what to make of training that ends early"
    )
    group.add_argument(
        "--repeats", choices=["first", "last", "all"], help="which to keep of rows given twice"
    )
    group.add_argument("--scale", nargs=2, type=float, metavar=("LOW", "HIGH"))
    pairs = {
        "--set": ("NAME=VALUE", "a parameter's value, as 's[D3]=0.37'"),
        "--column": ("ROLE=HEADER", "name a column, as item=image; participant= for none"),
        "--category": (
            "KEY=CATEGORY",
            "what a key stands for, as f=A; or order=2:f=B in some rows",
        ),
        "--item": ("NAME=ITEM", "the test item that a name stands for; catch= to leave it out"),
        "--where": ("HEADER=VALUE", "the rows to keep, as phase=test"),
        "--dimension": ("HEADER=KIND", "a dimension, as size=numeric, or size= for either kind"),
    }
    for flag, (form, text) in pairs.items():
        group.add_argument(flag, type=_pair, action="append", default=[], metavar=form, help=text)
    lists = {
        "--pool": ("HEADER", "pool the several values of a column, such as session"),
        "--use": ("NAME", "use a file, sheet or participant as it is"),
        "--ignore": ("NAME", "leave out a file, sheet or participant"),
        "--missing": ("CODE", "a code for a missing value, as --missing=-99; --missing= for none"),
    }
    for flag, (form, text) in lists.items():
        group.add_argument(flag, action="append", metavar=form, help=text)


def _pair(text: str) -> tuple[str, str]:
    name, equals, value = text.rpartition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f'"{text}" has no equals sign')
    return name, value


def _within(low: int, high: int) -> Callable[[str], int]:
    def number(text: str) -> int:
        if not low <= int(text) <= high:
            raise argparse.ArgumentTypeError(f"{text} is not from {low} to {high}")
        return int(text)

    return number


def _loaded(options: Options, reading: Mapping[Any, Any]) -> Any:
    """A joint fit comes as a model for each condition, which can only be taken as it is."""
    loaded = cm.load_model(options.study or DEFAULT_STUDY, **reading)
    changes = options.responses or options.model or options.set or options.guessing
    if isinstance(loaded, dict) and (changes or options.run is serve):
        raise InputError(
            f"{options.study} has values for each condition. predict, fit, compare and report take "
            "it as it is; to explore it, upload it in the app."
        )
    return loaded


def _model(options: Options) -> Any:
    reading = arguments_of(vars(options))
    if options.responses:
        design = {name: reading[name] for name in ("dimensions", "missing") if name in reading}
        model = _loaded(options, design)
        responses = options.responses[0] if len(options.responses) == 1 else options.responses
        study = answered(model.study, read_sheets(responses, "responses"), Reading(reading))
        model = model.with_study(study)
    elif isinstance(model := _loaded(options, reading), dict):
        return model
    if options.model and options.model not in KINDS:
        raise InputError(f'There is no model "{options.model}". Use {listing(KINDS, "or")}.')
    if options.model and KINDS[options.model] is not type(model):
        other = switched(model, KINDS[options.model])
        model = other.with_values(other.values.taking(model.values))
    if options.guessing:
        model = model.with_study(model.study, guessing=True)
    for note in model.study.notes:
        print(note, file=sys.stderr)
    values = {name: text if number(text) is None else number(text) for name, text in options.set}
    return model.with_params(values)


def _print_csv(table: pd.DataFrame) -> None:
    sys.stdout.write(to_csv(table.reset_index(allow_duplicates=True)))


def _unused(path: Path) -> Path:
    """A name that we chose must not replace a file; one that the user gave may."""
    numbered = (path.with_stem(f"{path.stem}-{number}") for number in range(2, sys.maxsize))
    return next(name for name in numbered if not name.exists()) if path.exists() else path


def serve(options: Options) -> None:
    """open the dashboard (the default command)"""
    chosen = options.study or options.model or options.responses or options.set
    open_dashboard(
        _model(options) if chosen else None,
        host=options.host,
        port=options.port,
        browser=not options.no_browser,
        class_path=options.class_file,
        token=not options.no_token,
        max_visitors=options.max_visitors,
    )


def lab(options: Options) -> None:
    """copy the app and the lessons to a folder, and open JupyterLab there"""
    open_lab(options.folder, options.port, not options.no_browser)


def predict(options: Options) -> None:
    """print the memberships as CSV"""
    model = _model(options)
    each = model if isinstance(model, dict) else {"": model}
    _print_csv(stacked({name: one.predict() for name, one in each.items()}))


def fit(options: Options) -> None:
    """fit the model to the responses"""
    if options.by and options.save:
        raise InputError("--save keeps one model, and --by fits many. Give one of them.")
    settings = {name: getattr(options, name) for name in _FITTING}
    result = cm.fit(_model(options), n_jobs=options.jobs, **settings)
    if options.by:
        _print_csv(result)
        return
    print(result)
    if options.save:
        print(f"Saved {cm.save(result, options.save)}", file=sys.stderr)


def compare(options: Options) -> None:
    """say which theory the responses favour, and rank the models"""
    settings = {name: getattr(options, name) for name in _FITTING}
    settings["free"] = options.free or ()
    result = cm.compare(_model(options), n_jobs=options.jobs, **settings)
    print(*filter(None, result.summary), sep="\n")
    for table in (result.table, getattr(result, "rules", None)):
        if table is not None:
            print(f"\n{table.to_string(float_format='{:.4g}'.format, na_rep='-')}")


def report(options: Options) -> None:
    """write a self-contained HTML report"""
    model = _model(options)
    path = options.output or _unused(Path(f"{Path(options.study).resolve().stem}-report.html"))
    settings = {name: getattr(options, name) for name in ("loss", "free", "shared", "seed")}
    print(cm.report(model, path, n_jobs=options.jobs, **settings))


def experiment(options: Options) -> None:
    """write the experiment as one HTML file, which needs no server"""
    taken = Experiment(as_model(_model(options)).study)
    path = options.output or _unused(Path(f"{Path(options.study).resolve().stem}-experiment.html"))
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"It is a web page. End the name with .html: {path.stem}.html.")
    write_whole(path, page(taken, "" if taken.obstacle else taken.fingerprint, False).encode())
    print(path)


def export(options: Options) -> None:
    """write a class's answers as a study"""
    classroom = ClassFile(options.class_file)
    model = cm.load_model(classroom.saved_study)
    study = classroom.answered(model.study)
    if not study.answered:
        raise InputError(f"{options.class_file} holds no answers yet.")
    path = options.output or _unused(options.class_file.with_suffix(".zip"))
    if path.resolve() == classroom.path:
        raise InputError(f"{path} is the class file itself. Give another name with -o.")
    print(cm.save(model.with_study(study), path))
    if len(practice := classroom.practice()):
        beside = path.with_name(f"{path.stem}-practice.csv")
        beside = beside if options.output else _unused(beside)
        write_whole(beside, to_csv(practice).encode("utf-8-sig"))
        print(f"The trials of practice are in {beside}", file=sys.stderr)
    if classroom.unread:
        print(classroom.unread, file=sys.stderr)


COMMANDS = (serve, lab, predict, fit, compare, report, experiment, export)
