import typer

from scripts.benchmark import (
    ablation,
    app,
    baseline,
    gpu,
    labels,
    look_alikes,
    newcomers,
    next_orders,
    paper,
    reading,
    scale,
    serve,
    speed,
    tags,
    updates,
)

cli = typer.Typer(
    help="Measure speed and quality. Parts take data as `ecf train` does.",
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for part in (
    speed.speed,
    app.app,
    scale.scale,
    paper.paper,
    gpu.gpu,
    ablation.ablation,
    baseline.baseline,
    newcomers.short_histories,
    newcomers.new_items,
    next_orders.next_orders,
    serve.serve,
    labels.labels,
    updates.updates,
    reading.reading,
    tags.tags,
    tags.tags_speed,
    look_alikes.look_alikes,
):
    cli.command()(part)

if __name__ == "__main__":
    cli()
