"""The formats of `check`, by name."""

import sys

from codexlint.report.model import Report
from codexlint.report.terminal import plain, show, width_of
from codexlint.report.text import text_report

FORMATS = ("text", "concise", "json", "sarif", "github", "gitlab")


def show_report(report: Report, name: str) -> None:
    if name == "text":
        show(text_report(report, width_of(sys.stdout)), sys.stdout)
    else:
        sys.stdout.write(render(report, name))


def render(report: Report, name: str) -> str:
    """The report, redacted and ready to be written. A format is loaded only when it is asked for."""
    match name:
        case "concise":
            from codexlint.report.concise import concise_report

            return concise_report(report)
        case "json":
            from codexlint.report.json import json_report

            return json_report(report)
        case "sarif":
            from codexlint.report.sarif import sarif_report

            return sarif_report(report)
        case "github":
            from codexlint.report.github import github_report

            return github_report(report)
        case "gitlab":
            from codexlint.report.gitlab import gitlab_report

            return gitlab_report(report)
    return plain(text_report(report))
