"""From the text of a `.ods` file to its syntax tree, and back to text for `fmt`.

Start with `ods.lark`, which defines every token and rule, and `tree.py`, the nodes that
come out. `grammar.py` runs Lark's lexer and LALR parser, with `builder.py` as the inline
transformer. `parser.py` is the entry point: it recovers from each syntax error, so that
one run reports them all, in the words of `messages.py`. `contents.py` caches where each
item of a built-in file lies. `layout.py` is the formatter: it takes the tokens from
`outline.py` and leaves the choice of line breaks to `line_breaks.py`.
"""
