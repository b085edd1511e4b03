"""Checks `fold`, `lower`, `rewrite` and `convert`, and gives the model's rules.

Start at `rule_items`. `patterns` checks a left side, and `building` the ops on a right side.
The other files refuse a rule that is well formed but cannot work: its types never agree
(`type_flow`), no overload meets its guard (`overloaded_rules`), an earlier rule hides it or
it never ends (`overlap`), or it uses a value that it erases (`erased_values`). Each reports
only what is certain.
"""
