"""Reading what a command prints as Markdown."""


def tables(printed):
    """The rows of each table, as dictionaries."""
    found = []
    for block in (block for block in printed.split("\n\n") if block.startswith("|")):
        lines = [line for line in block.splitlines() if line.startswith("|")]
        header, _, *rows = ([cell.strip() for cell in line.split("|")[1:-1]] for line in lines)
        found.append([dict(zip(header, row, strict=True)) for row in rows])
    return found
