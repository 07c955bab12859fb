"""The runs that change history, one at a time: `replay`, `void`, `archive` and `erase`.

The first three begin with the same `scan`. It reads each bet's three *accounts* (its message, its
row and its event) side by side, and spools a *case* wherever they do not plainly agree. A run then
judges those cases, and acts only on rows that the scan has compared.

A worker sends its events in the order of their bets: they are *timely*. A replay or a void sends
its events afterwards: they are *late*.
"""
