"""The errors for bad input."""


class InputError(ValueError):
    """A refusal that we foresaw, worded for the user. Any other error is a fault of ours."""


class StudyError(InputError):
    """Data that is wrong or ambiguous. The message names the place, the cause and the mend."""
