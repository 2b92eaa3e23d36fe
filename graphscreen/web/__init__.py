"""The workbench in the browser: a thin layer on `Project`."""
