#!/usr/bin/env bash
# Gradescope runs this once, to build the image. Add any library that your students may use at the end.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
umask 022

if ! python3 -c "import ensurepip" 2>/dev/null; then
  apt-get update && apt-get install -y python3-venv
fi
python3 -m venv "$root/venv"
{% for requirement in torch %}
# The CPU build is gigabytes smaller. Failing that, the last line takes the usual one.
"$root/venv/bin/pip" install --index-url https://download.pytorch.org/whl/cpu "{{ requirement }}" || true
{% endfor %}
"$root/venv/bin/pip" install "$root"/source/*.whl
