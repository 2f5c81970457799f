"""A page with a slider for each parameter.

Python decides all that is shown, and describes it as plain data: `state.py` holds what the user has
chosen, and `view.py` turns that into sliders, charts and a network. `server.py` carries those to
the scripts in `page/`, which only draw them.
"""
