"""`reason` on a Dask cluster of this machine, with one worker and with two."""

from collections.abc import Iterator

from benchmarks import workloads
from benchmarks.measuring import Row, Run, command, duration, write_lines


def second_worker(run: Run) -> Iterator[Row]:
    from distributed import LocalCluster  # It would add to every other section's memory.

    count = run.size(100_000)
    for name in "one large scenario", "many small scenarios":
        records = workloads.RECORD_WORKLOADS[name](count, run.seed)
        file, times = write_lines(run.folder / f"{name}.jsonl", records), []
        for workers in 1, 2:
            options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
            with LocalCluster(n_workers=workers, threads_per_worker=1, **options) as cluster:
                where = "--cluster", cluster.scheduler_address
                output = "--output", run.folder / f"{name} {workers}"
                times.append(command("reason", file, *where, *output)[0])
        measured = f"{duration(times[1])} against {duration(times[0])}"
        yield Row(
            f"{count:,} records, {name}: two workers against one", measured, times[0] / times[1]
        )
