# The README's first command works as it stands, and prints the rows and columns that the README shows.
# Usage: readme.sh SOURCE_FOLDER
source=$1
. "$source/tests/support/check.sh"

ln -s "$source/include" "$source/examples" .
expect_status 0 sh -c "$(sed -n 's/^\$ \(cc .*\)/\1/p' "$source/README.md")"
sed -n '/^\$ cc /,/^```/p' "$source/README.md" >shown
outline() { grep -E '^region|^main|^  smooth|^\(outside|^TOTAL' "$1" | awk '/^region/ { $1 = $1; print; next } { print $1 }'; }
expect_text shown smooth
expect_equal "$(outline err)" "$(outline shown)"
