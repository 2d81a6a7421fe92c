"""The `evalkit` command. Each subcommand is a module here, imported only when it is called."""

import atexit
import gc
import importlib
import os
import sys

import click

from evalkit.errors import EvalkitError, explaining_libraries, unknown

COMMANDS = {
    "Start here": {
        "demo": "Run a small built-in suite on every engine found.",
        "engines": "List the OCR engines, and how to install the missing ones.",
        "init": "Write a commented study file to start from.",
    },
    "Evaluate engines": {
        "run": "Read images with OCR engines, score them and write a report.",
        "score": "Score OCR output that you already have.",
        "review": "Settle which engine is better by reading where they disagree.",
        "tune": "Search for an engine's best settings and image preparation.",
        "map": "Find the defect levels at which each engine stops working.",
        "compare": "Compare two results folders, such as before and after a change.",
        "report": "Write the report of a results folder again.",
        "export": "Print one row for each sample and engine.",
    },
    "Make images": {
        "synth": "Typeset and degrade text, with its truth.",
        "degrade": "Apply defects to one image.",
        "training": "Make a training set from just beyond a map's boundary.",
        "defects": "List the defect parameters.",
    },
    "Study your scans": {
        "inspect": "Measure image quality and bleed-through, without truth.",
        "fit": "Fit a model of page error to a run.",
        "predict": "Predict the error of pages that have no truth.",
        "calibrate": "Estimate the defect parameters of a set of scans.",
        "validate": "Test whether a defect model could have made a set of glyphs.",
        "target": "Make a printable test target, or measure a scan of it.",
        "bayes": "Bound the error that any engine must make between two symbols.",
    },
    "Decide": {
        "census": "Draw a sample of a collection to transcribe.",
        "triage": "Choose which pages to check under a quality contract.",
        "cost": "Price keying against each kind of OCR.",
        "check": "Judge a run against its study's requirements.",
    },
}


class _Interrupted(Exception):
    """Ctrl-C, carried past Click, which would exit with the 1 of a requirement not met."""


class _LazyGroup(click.Group):
    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            raise _Interrupted from None

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for commands in COMMANDS.values() for name in commands]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            if ctx.resilient_parsing:
                return None
            raise unknown("command", cmd_name, self.list_commands(ctx))
        command: click.Command = importlib.import_module(f"evalkit.cli.{cmd_name}").command
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, words = super().resolve_command(ctx, args)
        if command and sys.platform == "win32":
            from evalkit.cli.wildcards import expanded

            words = list(expanded(command, words))
        return name, command, words

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, commands in COMMANDS.items():
            with formatter.section(heading):
                formatter.write_dl(list(commands.items()))


@click.group(
    cls=_LazyGroup,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="ocr-evalkit")
def evalkit() -> None:
    """Which OCR engine to choose, where each breaks down, and what using it will cost."""


def _start_and_end_quickly() -> None:
    """A command is short: collecting among its imports, or at its exit, takes a tenth of it."""
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    # Our matrices are small, and idle BLAS threads would spin on the engines' cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def main() -> None:
    from evalkit.cli.terminal import print_any_character, warn

    _start_and_end_quickly()
    print_any_character()
    try:
        with explaining_libraries():
            evalkit.main(prog_name="evalkit", windows_expand_args=False)
    except _Interrupted:
        warn("\nInterrupted. The same command resumes a run.")
        sys.exit(130)
    except EvalkitError as error:
        warn(f"Error: {error}")
        sys.exit(2)
    except OSError as error:
        warn(f"Error: {error.filename}: {error.strerror}" if error.filename else f"Error: {error}")
        sys.exit(2)
