"""The reader of tables: CSV, TSV and their kin, Parquet, workbooks and ARFF.

Arrow parses a regular table, and Python's `csv` module any other. The rest decides what no library does:
which line is the header, which decimal mark is meant, what each column holds, and which columns and rows are
identifiers or totals.
"""
