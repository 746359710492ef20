# A spawned process cannot import a package's __main__, so the work is in a module of its own.
from benchmarks.tables.reading import main

main()
