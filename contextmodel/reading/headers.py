"""What a column's header, or a file's name, suggests that it holds, however it is spelled."""

import re
from functools import lru_cache

_ID = r"( ?(id|ids|nr|no|num|number|code|name))?"
_ITEM = rf"(item|stimulus|stim|exemplar|image|img|picture|pic|file){_ID}( ?(file|path|url))?"
# For each role, the spellings that mean it, the surest first. They match a header's `words`.
_ROLES = {
    "item": ("item", "stimulus"),
    "participant": (
        "participant",
        "subject",
        rf"(participant|subject|subj|sub|ppt|pp|vp|person|respondent|student|observer){_ID}",
        r"participant (private|public) id|(prolific )?pid|(worker|sona|user|part) ?id",
    ),
    "response": ("response",),
    "category": ("category",),
    "rating": ("rating",),
    "count": ("count",),
    "proportion": ("proportion",),
    "n": ("n", "n ?(total|trials)"),
    "correct": ("category", r"(correct|corr|true) ?(category|cat|response|resp|answer|ans|key)"),
    "frequency": ("frequency", "exemplar frequency"),
    "trained": (),
    "condition": ("condition",),
    "simulated": ("simulated",),
    # These take a role only if their cells bear it out.
    "item?": (_ITEM, "id|name"),
    "participant?": (r"id|sid|name|initials|user( ?name)?|e ?mail( address)?|(run|response) ?id",),
}
# These take a role only in learning curves.
_MEAN = r"(mean |avg |average |p |prop |proportion (of )?|pct |perc |percent(age)? |is |n )?"
_OF_CURVES = {
    "block": (rf"(block|blk){_ID}", r"(training|learning) block|blocks? (loop )?this (rep )?n"),
    "error": (rf"{_MEAN}(errors?|err|incorrect|wrong)( rate| pct| percent)?",),
    "accuracy": (rf"{_MEAN}(accuracy|acc|correct)( rate| pct| percent)?", r".+ (corr|acc)"),
}
IS_ERROR = dict.fromkeys(("correct", "right"), False)
IS_ERROR |= dict.fromkeys(("incorrect", "wrong", "error"), True)
_LABEL = rf"{_ITEM}|id|name|index|row|no|nr|url|path"
_REMARK = r"notes?|comments?|remarks?|description|column \d+"
# Another kind of trial, or another group of people.
_MARK = (
    r"phase|task|session|feedback|condition|group|counter ?bal|treatment|cohort|practi[cs]e"
    r"|bedingung|gruppe|sitzung|(trial|block) ?(type|kind)|key ?map"
    r"|exclu|inclu|valid|outlier|reject|attention|\b(pass|fail)(ed)?\b|finished|consent"
    r"|withdr|drop ?out|criterion|timepoint|occasion"
    r"|\b(catch|filler|drop|keep|flag|flagged|usable|status|complete)\b"
    r"|\b(sess|ses|fb|cond|grp|stage|day|wave|visit|cb|mapping|procedure|running)\b"
    r"|^(is )?(part|set|list|version|experiment|exp|study|arm|test|train|training)( \d+)?$"
)
_STAGE = (
    r"\b(train|learn|test|transfer|practi[cs]e|pilot|preview|warm ?up"
    r"|(pre|post|before|after)( ?test)?$)"
)
_TIMING = (
    r"\b(started|stopped|start|end|time|times|timestamp|rt|duration|dur|date|onset|offset|elapsed"
    r"|latency|ms|this|ran)\b"
)
_COUNTER = r"\b(trial|trials|rep|reps|repeat|repetition|cycle|loop|order|index|block|sample)\b"
_TALLY = (
    r"\b(n|counts?|freq|frequency|tally|votes?|anzahl|pct|perc|percent|percentage|share|prop)\b"
    r"|^(number|num|no|trials|times|total|people|students|participants|responses)( of .*)?$"
)
_SUMMARY = (
    r"(grand |class |group |overall )?(totals?|sum|means?|average|avg|median)|overall"
    r"|(st|std|standard) ?(dev|deviation|err|error)|std|stdev|variance|mittelwert"
    r"|mode|modal( \w+)?|most (common|frequent)( \w+)?|majority|consensus|range|minimum|maximum"
)
_SUMMARY_OR_NAME = r"sd|se|sem|min|max|count|n|m|var"
_TRY_OUT = r"examples?|demo|debug|pilot|preview|(answer )?key|solutions?"
_STATISTIC = rf"\b({_SUMMARY}|{_TRY_OUT}|averages|sds?|sem?|summary|all|old|backup|pre|post)\b"


@lru_cache(4096)
def words(header: str) -> str:
    """A header in one spelling: "expPhase", "exp_phase" and "Exp. phase" are "exp phase"."""
    apart = re.sub(r"(?<=[a-z])(?=[A-Z\d])|(?<=\d)(?=[A-Za-z])", " ", header)
    return " ".join(re.findall(r"[^\W_]+", apart.casefold()))


def spelling(role: str, headers: list[str]) -> list[str]:
    """The headers that spell a role, the surest first."""
    patterns = _OF_CURVES.get(role) or _ROLES[role]
    found = (h for one in patterns for h in headers if re.fullmatch(one, words(h)))
    return list(dict.fromkeys(found))


@lru_cache(4096)
def role_of(header: str) -> str:
    return next((role for role in _ROLES if spelling(role, [header])), "")


def is_label(header: str) -> bool:
    """Whether it names an item, as against describing it."""
    return bool(re.fullmatch(_LABEL, words(header)))


def is_image(header: str) -> bool:
    return bool(
        re.fullmatch(r"(stim(ulus)? )?(image|img|picture|pic)( ?(file|path|name))?", words(header))
    )


def is_remark(header: str) -> bool:
    return bool(re.fullmatch(_REMARK, words(header)))


def is_timing(header: str) -> bool:
    return bool(re.search(_TIMING, words(header)))


def is_counter(header: str) -> bool:
    return bool(re.search(_COUNTER, words(header)))


def is_block(header: str) -> bool:
    return bool(re.search(r"\bblocks?\b|^block", words(header))) and not is_timing(header)


def is_mark(header: str) -> bool:
    return bool(re.search(_MARK, words(header))) and not is_timing(header)


def is_tally(header: str) -> bool:
    """Whether it may say how many times something happened."""
    return "%" in header or (bool(re.search(_TALLY, words(header))) and not is_mark(header))


def is_how_often(header: str) -> bool:
    often = (
        r"(n |no |num |number )?(of )?(presentations?|reps|repeats|repetitions|exposures|trials)"
    )
    return bool(re.fullmatch(rf"{often}|n|count|freq|times( shown| presented)?", words(header)))


def is_summary(cell: str, or_name: bool = False) -> bool:
    """Whether a cell heads a row of means or the like. Some such words are also people's names."""
    return bool(re.fullmatch(_SUMMARY + f"|{_SUMMARY_OR_NAME}" * or_name, words(cell)))


def is_try_out(cell: str) -> bool:
    return bool(re.fullmatch(rf"({_TRY_OUT}|test|testing)( run| \d+)?", words(cell)))


def is_stage(cell: str) -> bool:
    """Whether a cell names a part of an experiment, such as "training" or "test_1"."""
    return len(cell) < 30 and bool(re.match(_STAGE, words(cell))) and not re.search(r"[./]", cell)


def are_outcomes(cells: list[str], or_truths: bool = True) -> bool:
    """Whether a column says in words that each answer was right or wrong."""
    said = {cell.casefold().strip("!.") for cell in cells} - {"", "na", "nan", "null"}
    return bool(said) and said <= {*IS_ERROR, *("true", "false", "yes", "no") * or_truths}


def is_flag(cell: str) -> bool:
    """Whether a remark says that its row is not to count."""
    return bool(re.search(r"exclud|withdr|invalid|do ?n.?t use|discard", cell[:200], re.I))


def is_result(header: str) -> bool:
    """Whether it says how an item fared, or when it came, and not what it is like."""
    result = r"(mean |p |pct |prop )?(acc|accuracy|correct|errors?|error rate|rt|typicality|rating)"
    return bool(re.fullmatch(rf"{result}|difficulty|order|trial( \w+)?|sequence", words(header)))


def is_training(cell: str) -> bool:
    return bool(re.match(r"train|learn|study", words(cell)))


def is_untrained(cell: str) -> bool:
    """Whether a category may only say that its item has none."""
    untrained = r"transfer|test|new|novel|probe|none|unknown|untrained|n a|"
    return bool(re.fullmatch(untrained, words(cell))) and cell not in ("", "+")


def is_answer(header: str) -> bool:
    """Whether it may hold the category again, under another name."""
    return bool(re.search(r"\b(cat|categ|class|label|corr|answer|key|resp|feedb)", words(header)))


def hints(name: str) -> set[str]:
    """What in a file's name suggests that it is not simply one more person's."""
    mark = r"\b(?:session|sess|ses|day|group|cond|condition|phase|block) (?:\d\d?|[a-z]+)\b"
    return {found[0] for found in re.finditer(f"{mark}|{_STAGE}|{_STATISTIC}", words(name))}
