# shellcheck shell=bash
# The checks of the skills extension. conformance.sh sources this file.

# Skills that are hard to serve right, and bad ones that must not get in their way.
awkward=$work/awkward
mkdir -p "$awkward"/{windows,types,no-file,marked,broken,linked} "$awkward/files/my notes/deeper"
header() { printf -- '---\nname: %s\ndescription: An awkward skill.\n' "$1"; }
{ header windows; printf -- '---\nSteps.\n'; } | awk '{ printf "%s\r\n", $0 }' >"$awkward/windows/SKILL.md"
{ header files; printf -- '---\nNo final newline, and caf\xc3\xa9.'; } >"$awkward/files/SKILL.md"
: >"$awkward/files/empty.txt"
printf '\x89PNG\x00\xff\xfe' >"$awkward/files/image.png"
printf '\xef\xbb\xbfa,b\r\n' >"$awkward/files/marked.csv"
printf 'caf\xe9' >"$awkward/files/latin-1.txt"
echo odd >"$awkward/files/my notes/50% é #1?.md"
echo odd >"$awkward/files/my notes/deeper/a+b&c=[d]'.md"
{ header types; cat; } >"$awkward/types/SKILL.md" <<'YAML'
quoted: "1.0"
numbers: [1.0, 010, 0o10, 0x10, -7, 1e3, .5]
texts: [yes, off, 2026-01-02, 1_000, 0b11, 12:30]
nothing: ~
tools: [
  a,
  b]
metadata: &shared {1: one, flag: true}
again: *shared
merged: {<<: *shared}
folded: >
  Two
  lines.
---
YAML
{ printf '\xef\xbb\xbf'; header marked; echo ---; } >"$awkward/marked/SKILL.md"
{ header broken; printf 'a: b: c\n---\n'; } >"$awkward/broken/SKILL.md"
ln -s ../files/SKILL.md "$awkward/linked/SKILL.md"

# serves COUNT: a verification of no skills would pass too.
serves() {
  mcp-inspector --cli --server-url "$url" --transport http --stored-auth-only --header "Authorization: Bearer $token" \
    --method skills/list | grep -c '"frontmatter"' | grep -x "$1"
}

# check_skills NAME FOLDER COUNT SKILL. The directory scenario needs a subfolder in the first skill.
check_skills() {
  serve SKILLS_PATH="$2"
  check "$1: $3 are served" serves "$3"
  inspect "skills/list of $1" --method skills/list --verify
  inspect "skills/get of $1" --method skills/get --uri "skill://aap/$4/SKILL.md" --verify
  inspect "a folder of $1" --method resources/directory/read --uri "skill://aap/$4"
  for name in enumeration manifest directory; do
    scenario 2026-07-28 sep-2640-skills-$name --force
    scenario 2025-11-25 sep-2640-skills-$name --force
  done
}
check_skills "the bundled skills" "$root/skills" 7 launch-safely
check_skills "awkward skills" "$awkward" 3 files
