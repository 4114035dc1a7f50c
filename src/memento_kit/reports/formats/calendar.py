"""The coming reviews as iCalendar events."""

from datetime import date

from icalendar import Calendar, Event, Journal

from memento_kit.reports.report import Report, Row, details
from memento_kit.workspace.clock import now
from memento_kit.workspace.files import digest
from memento_kit.workspace.text import printable


def _event(row: Row, day: date, taken: set[str]) -> Event:
    one, event = row.control, Event()
    # No review date goes into the identity, so a calendar moves the event and makes no second one.
    identity = f"{row.store.workspace.config.name}\0{one.id}\0{one.record.date}"
    identity += row.project if identity in taken else ""  # Two projects may share a name.
    taken.add(identity)
    event.add("uid", f"{digest(identity.encode())[-24:]}@memento")
    event.add("sequence", len(one.control.history))
    event.add("dtstamp", now())
    event.add("dtstart", day)
    event.add("summary", printable(f"Review {row.label}: {one.record.title}"))
    lines = [*details(one), ("Owner", one.control.text("owner"))]
    event.add(
        "description", printable("\n".join(f"{label}: {text}" for label, text in lines if text))
    )
    event.add("transp", "TRANSPARENT")
    return event


def render(report: Report) -> str:
    calendar = Calendar()
    calendar.add("prodid", "-//memento-kit//reviews//EN")
    calendar.add("version", "2.0")
    taken: set[str] = set()
    for row in sorted(report.rows, key=lambda row: row.label):
        if row.control.state != "retired" and row.control.review_by:
            calendar.add_component(_event(row, row.control.review_by, taken))
    if not calendar.subcomponents:  # The format forbids an empty calendar.
        entry = Journal(uid="no-reviews@memento", summary="No reviews are planned.")
        entry.add("dtstamp", now())
        calendar.add_component(entry)
    return str(calendar.to_ical().decode())
