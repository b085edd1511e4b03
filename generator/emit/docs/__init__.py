"""From the model to Markdown reference pages, and to what `odsgen explain` prints.

`reference.py` puts the facts about an op into words, once for the pages, `explain` and
the editor's hover. A page is `templates/docs/page.md.jinja`, with values from `pages.py`
and users' text escaped by `markdown.py`. `explanation.py` lays the facts out for a terminal.
"""
