#!/usr/bin/env python3
"""Draws the end of a YOKE_TRACE file as SVG: timeline.py TRACE ITEMS > picture.svg

The picture covers the last kernels that add up to ITEMS items, and the transfers beside them.
"""
import html
import json
import sys
from typing import Any

Event = dict[str, Any]

COLOURS = {"kernels": "#2f6fb3", "uploads": "#e08a1e", "downloads": "#4a9d5b"}
LEFT, WIDTH, ROW = 330, 560, 26


def last_run(events: list[Event], items: int) -> list[Event]:
    spans = sorted((e for e in events if e.get("cat") in COLOURS), key=lambda e: e["ts"] + e["dur"])
    run: list[Event] = []
    for span in reversed(spans):
        if items <= 0 and span["cat"] != "uploads":
            break
        items -= span["args"].get("items", 0)
        run.append(span)
    return run


def draw(events: list[Event], run: list[Event]) -> list[str]:
    devices = {e["pid"]: e["args"]["name"] for e in events if e["name"] == "process_name"}
    tracks = sorted({(e["pid"], e["tid"], e["cat"]) for e in run})
    start = min(e["ts"] for e in run)
    length = max(e["ts"] + e["dur"] for e in run) - start
    bottom = ROW * len(tracks) + 10
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {LEFT + WIDTH + 20} {bottom + 24}" '
             'font-family="sans-serif" font-size="12">', '<rect width="100%" height="100%" fill="white"/>']
    for row, (pid, _, category) in enumerate(tracks):
        parts.append(f'<text x="{LEFT - 8}" y="{ROW * row + 24}" text-anchor="end">'
                     f"{html.escape(devices[pid][:36])}: {category}</text>")
    for span in run:
        row = tracks.index((span["pid"], span["tid"], span["cat"]))
        parts.append(f'<rect x="{LEFT + WIDTH * (span["ts"] - start) / length:.1f}" y="{ROW * row + 10}" '
                     f'width="{max(WIDTH * span["dur"] / length, 1.5):.1f}" height="20" '
                     f'fill="{COLOURS[span["cat"]]}" stroke="white" stroke-width="0.5"/>')
    for quarter in range(5):
        parts.append(f'<text x="{LEFT + WIDTH * quarter / 4}" y="{bottom + 14}" text-anchor="end">'
                     f"{length * quarter / 4000:.1f} ms</text>")
    return [*parts, "</svg>"]


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    with open(sys.argv[1], encoding="utf-8") as trace:
        events = json.load(trace)["traceEvents"]
    print("\n".join(draw(events, last_run(events, int(sys.argv[2])))))


if __name__ == "__main__":
    main()
