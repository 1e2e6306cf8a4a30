"""One line for each finding, as compilers write it."""

from codexlint.finding import Finding
from codexlint.report.layout import line
from codexlint.report.model import Report
from codexlint.report.places import bounds, relative
from codexlint.report.terminal import plain, printable


def concise_report(report: Report) -> str:
    return plain(line(_concise_row(finding, report.cwd)) for finding in report.findings)


def _concise_row(finding: Finding, cwd: str) -> str:
    path, place = relative(finding.span.path, cwd), bounds(finding.span)
    if printable(path).lstrip().startswith("::"):  # a runner would take the line for a command
        path = f"./{path}"
    return f"{path}:{place.line}:{place.column}: {finding.severity}: {finding.message} [{finding.check}]"
