#!/usr/bin/env bash
# Times `@lose-work` beside `git status` in a repository of 100,000 files: lose_work.sh CMDSCAN [FILES]
set -euo pipefail
cmdscan=$(realpath "$1") files=${2:-100000}
HOME=$(mktemp -d)
trap 'rm -rf "$HOME"' EXIT
git init -q "$HOME/project"
cd "$HOME/project"
for ((directory = 0; directory < files / 100; directory++)); do
	mkdir "d$directory"
	for file in {1..100}; do echo "$file" >"d$directory/f$file"; done
done
git add .
git -c user.name=a -c user.email=a@example.com -c gc.auto=0 commit -qm files
# Files as new as the index have to be read, by git too.
sleep 2
git update-index -q --force-write-index
TIMEFORMAT=%R
fastest() { for _ in {1..5}; do time "$@" >/dev/null || true; done 2>&1 | sort -n | sed -n 1p; }
echo "$(fastest git status) s  git status"
for text in 'git reset --hard' 'git checkout -- d7/f7' 'rm -r d7'; do
	echo "$(fastest "$cmdscan" query @lose-work "$text") s  $text"
done
