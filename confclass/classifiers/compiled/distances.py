"""Manhattan distances, which no matrix product gives."""

from confclass.classifiers.compiled.compiler import OutReals2, Reals2, compiled


@compiled
def add_manhattan(queries: Reals2, columns: Reals2, distances: OutReals2) -> None:
    """`queries` is (queries, columns), `columns` (columns, rows) and `distances` (queries, rows)."""
    for query in range(len(queries)):
        for column in range(len(columns)):
            value = queries[query, column]
            for row in range(columns.shape[1]):
                distances[query, row] += abs(value - columns[column, row])
