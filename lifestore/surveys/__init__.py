"""Running many starts until they settle, here or on a cluster, and keeping only their results.

Read `start_and_resume.py` first. It turns the options of a call (`request.py`) into a `Plan`
(`plan.py`): some numbered starts (`starts.py`), to be run under each of some settings.
`scheduling.py` cuts that work into batches and stores their results in order. A batch finds the
fates of its starts with `soup_fates.py`, which leaves nearly all of them to the kernel in
`compiled/`. `survey.py` reads the results back. Every start counts as a soup, random or not.
A user's own list of starts is read by `own_starts.py`.
"""
