"""The build step: from a project's definitions to the files in its output folders."""
