"""The sweep as a picture: a panel for each metric, a line for each method."""

from pathlib import Path

from formscout.evaluation.report import METRICS, Evaluation, figures
from formscout.output.files import writing

_STYLES = {"full": ("#0072b2", "-"), "adjacency": ("#d55e00", "--"), "treepath": ("#009e73", "-.")}


def draw(report: Evaluation, path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(10, 7), layout="constrained")
    panels = dict(zip(METRICS, figure.subplots(2, 2).flat, strict=True))
    for method, chosen in report.thresholds.items():
        thresholds = sorted({chosen, *(hundredths / 100 for hundredths in range(1, 101))})
        rows = [figures(report.trials, method, threshold) for threshold in thresholds]
        colour, dashes = _STYLES[method]
        style = {"color": colour, "linestyle": dashes, "marker": "o", "markevery": [thresholds.index(chosen)]}
        for metric, panel in panels.items():
            panel.plot(thresholds, [row[metric] for row in rows], label=f"{method} (dot at {chosen:g})", **style)
    for metric, panel in panels.items():
        panel.set(title=metric.capitalize(), xlabel="Threshold", xlim=(0, 1), ylim=(-0.03, 1.03))
        panel.grid(alpha=0.3)
    figure.legend(*panel.get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False)
    positives = sum(trial.example.positive for trial in report.trials)
    figure.suptitle(f"{len(report.trials):,} pages, {positives:,} with the form")
    with writing(path) as file:
        figure.savefig(file, format=path.suffix[1:].lower(), dpi=120)
