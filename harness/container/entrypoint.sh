# Starts a command in the image, once the code and the model pins are known to be those of the build.
# The harness then checks the weights against those pins. This is shell so that no checked code runs first.
set -eu

seal=/opt/harness.sha256
hashes() { (cd /opt/harness && find . ! -type d -print0 | LC_ALL=C sort -z | xargs -0 sha256sum); }

if [ "$1" = --seal ]; then
    hashes > "$seal"
    exit
fi
changed=$(hashes | cat - "$seal" | LC_ALL=C sort | uniq -u | cut -c 69- | sort -u)
if [ -n "$changed" ]; then
    printf 'These files of the image changed after it was built:\n%s\nBuild it again:\n' "$changed" >&2
    exit 1
fi
exec "$@"
