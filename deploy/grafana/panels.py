"""The few kinds of panel that the dashboards use, over Grafana's foundation SDK."""

import re
from string import ascii_uppercase

from grafana_foundation_sdk.builders import bargauge, common, dashboard, prometheus, timeseries
from grafana_foundation_sdk.builders import stat as stat_panel
from grafana_foundation_sdk.models import dashboard as model
from grafana_foundation_sdk.models.common import BigValueTextMode, VizOrientation

_SOURCE = model.DataSourceRef(type_val="prometheus", uid="${source}")
_SERIES = re.compile(r"fairsettle_[\w:]+|scrape_duration_seconds")


def board(uid: str, title: str) -> dashboard.Dashboard:
    source = dashboard.DatasourceVariable("source").label("Prometheus").type("prometheus")
    return (
        dashboard.Dashboard(title)
        .uid(uid)
        .tags(["fairsettle"])
        .refresh("30s")
        .time("now-6h", "now")
        .tooltip(model.DashboardCursorSync.CROSSHAIR)
        .with_variable(source)
        .with_variable(_menu("installation", "choice:fairsettle_installations:group", "choice"))
    )


def choice(label: str, series: str) -> dashboard.QueryVariable:
    """A menu of the values that `label` has in the chosen installation's `series`."""
    return _menu(label, _scoped(series), label)


def _scoped(expression: str) -> str:
    """Limits every series in the expression to the chosen installation."""
    return _SERIES.sub(r'\g<0>{installation=~"$installation"}', expression).replace("}{", ", ")


def _menu(name: str, series: str, label: str) -> dashboard.QueryVariable:
    return (
        dashboard.QueryVariable(name)
        .label(name.capitalize())
        .datasource(_SOURCE)
        .query(f"label_values({series}, {label})")
        .refresh(model.VariableRefresh.ON_TIME_RANGE_CHANGED)
    )


def stat(title: str, help: str, unit: str, query: str, *, red_from: float | None = None):
    panel = stat_panel.Panel().text_mode(BigValueTextMode.VALUE).span(4).height(4)
    return _now(_fill(panel, title, help, unit, {title: query}, instant=True), red_from)


def bars(title: str, help: str, unit: str, queries: dict[str, str], *, red_from: float):
    panel = bargauge.Panel().orientation(VizOrientation.HORIZONTAL).min(0).max(red_from)
    return _now(_fill(panel.span(12).height(9), title, help, unit, queries, instant=True), red_from)


def graph(title: str, help: str, unit: str, queries: dict[str, str]) -> timeseries.Panel:
    """`queries` maps each legend to its expression."""
    legend = common.VizLegendOptions().show_legend(True)
    panel = timeseries.Panel().legend(legend).line_width(2).span(12).height(9)
    return _fill(panel, title, help, unit, queries, instant=False)


def style(**properties: object) -> list[model.DynamicConfigValue]:
    """Overrides for one series of a graph."""
    return [model.DynamicConfigValue(f"custom.{name}", value) for name, value in properties.items()]


def _fill(panel, title, help, unit, queries, instant):
    panel.title(title).description(help).unit(unit).datasource(_SOURCE)
    for letter, (legend, expression) in zip(ascii_uppercase, queries.items(), strict=False):
        query = (
            prometheus.Dataquery().ref_id(letter).expr(_scoped(expression)).legend_format(legend)
        )
        panel.with_target(query.instant() if instant else query.range())
    return panel


def _now(panel, red_from):
    steps = [model.Threshold(color="text")]
    if red_from is not None:
        steps = [model.Threshold(color="green"), model.Threshold(value=red_from, color="red")]
    panel.thresholds(dashboard.ThresholdsConfig().mode(model.ThresholdsMode.ABSOLUTE).steps(steps))
    return panel.reduce_options(common.ReduceDataOptions().calcs(["lastNotNull"]))
