"""`ecf check`."""

from typing import TYPE_CHECKING

from ecf_core.cli.options import FormatOption
from ecf_core.cli.output import print_json, print_table, printable, with_flags
from ecf_core.cli.source import with_source
from ecf_core.data.reading.options import flag

if TYPE_CHECKING:
    from ecf_core.jobs.data_source import DataSource


@with_source
def check(source: "DataSource", format: FormatOption = "table") -> None:
    """Show how data would be understood, without training."""
    from ecf_core.data.shape import describe, steps_table

    data = source.read()
    steps = steps_table(data)
    if format == "json":
        print_json(
            {
                "name": data.name,
                **data.counts,
                **data.report.model_dump(include={"columns", "steps", "problems", "notes"}),
                "shape": describe(data),
            }
        )
    elif format == "csv":
        print_table(steps, format)
    else:
        tags = [("tags_column", form.name) for form in data.report.tag_columns if form.form != "flag"]
        others = [(option, name) for option, name in data.report.columns.items() if option != "tags_column"]
        columns = [f"{flag(option)} {name}" for option, name in (*others, *tags)]
        print(
            printable(f"{data.name}: {data.summary}"),
            printable(f"Columns: {', '.join(columns)}"),
            "",
            sep="\n",
        )
        print_table(steps, "table")
        print("", *map(with_flags, [*data.report.remarks(), *describe(data)]), sep="\n")
