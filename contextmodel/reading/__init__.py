"""Files in and out. Reading goes one way: bytes, sheets, tables, roles, and then a study.

Every file, sheet, row and column is either used, or listed in the account as left out. Where that
could change the answer and the data do not settle it, a `Question` is raised.
"""
