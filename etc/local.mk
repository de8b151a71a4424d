# Beside the documents, so that installing again never overwrites an operator's settings.
dist_doc_DATA = etc/waystone.conf etc/waystone.service etc/nginx.conf etc/haproxy.cfg

EXTRA_DIST += etc/examples/cave_game.py etc/examples/stream_heads.py
