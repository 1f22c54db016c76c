"""`__future__`. Every feature is always on, but for `annotations`, which keeps them as text."""

absolute_import = annotations = division = generator_stop = generators = True
nested_scopes = print_function = unicode_literals = with_statement = True
