# The stacks of a profile file: what the view makes of known figures, how they merge, and what is refused.
# Usage: files.sh STINT
stint=$1 here=$(cd "$(dirname "$0")" && pwd)
. "$here/../support/check.sh"

# profile FILE PATH FRAMES NODES
profile() {
    printf '{"format":"stint","version":1,"run":{},"components":[],
        "regions":[{"id":0,"parent":null,"label":"solve","count":1,"metrics":{}}],
        "stacks":{"has_cpu":true,"modules":[{"path":"%s","build_id":"ab12"}],"frames":[%s],"nodes":[%s]}}' \
        "$2" "$3" "$4" >"$1"
}
row() { grep -- "^$1 " out | tr -s ' '; }

walk='["walk",0,20,16]' visit='["_Z5visiti",0,40,32]' again='["walk",0,24,16]'
root='[null,null,0]'
profile a.json /a/program "$walk,$visit,$again" \
    "$root,[0,0,null,100,10],[1,1,null,600,95],[2,2,null,200,20],[null,null,null],[4,1,null,100,5]"
expect_status 0 "$stint" report --view stacks a.json
expect_equal "$(row walk)" 'walk solve ~30.0% ~90.0% 30'
expect_equal "$(row 'visit(int)')" 'visit(int) solve ~60.0% ~80.0% 95
visit(int) ~10.0% ~10.0% 5 too few'
expect_text out 'Stacks: 130 samples'
expect_no_text out 'too few to rank'

# The same build under another path, with its frames in another order.
profile b.json /b/program "$visit,$walk" "$root,[0,1,null,1000,100]"
for order in 'a.json b.json' 'b.json a.json'; do
    expect_status 0 "$stint" report -o merged.json $order
    expect_equal "$(grep -o '/./program' merged.json)" /a/program
    expect_equal "$(grep -c '"walk"' merged.json)" 2
    expect_status 0 "$stint" report --view stacks merged.json
    expect_equal "$(row walk)" 'walk solve ~65.0% ~95.0% 130'
done

# A report lists the hottest few, however many functions were sampled, unless it is asked for more.
profile many.json program "$(seq 300 | sed 's/.*/["f&",0,&,&]/' | paste -sd, -)" \
    "$root,$(seq 0 299 | sed 's/.*/[0,&,null,1000,1]/' | paste -sd, -)"
expect_status 0 "$stint" report many.json
[ "$(grep -c '^f[0-9]' out)" -le 30 ] || fail 'the report lists every function'
expect_text out 'of 300 rows'
expect_status 0 "$stint" report --top 300 many.json
expect_equal "$(grep -c '^f[0-9]' out)" 300

# Neither a saved tree of stacks nor different programs have a balance among runs.
expect_status 0 "$stint" report --stacks cpu -o tree.json a.json b.json
sed 's/"metrics":{}/"metrics":{"wall_clock":{"laps":1,"sum":9}}/' a.json >timed.json
sed 's/"solve"/"other"/' timed.json >other.json
for files in tree.json 'timed.json other.json'; do
    expect_status 0 "$stint" report $files
    expect_no_text out 'per run'
done
expect_status 0 "$stint" report timed.json timed.json
expect_text out 'per run'

# refused FRAMES NODES MESSAGE
refused() {
    profile bad.json program "$1" "$2"
    expect_status 2 "$stint" report bad.json
    expect_text err "$3"
}
refused '["walk",1]' "$root" 'names a module that is not'
refused "$walk" "$root,[1,0]" 'does not come after its parent'
refused "$walk" "$root,[0,1]" 'names no frame'
refused "$walk" '[null,0]' 'has a frame, but no parent'
refused "$walk" "$root,[0,0,0]" 'both a parent and a region'
refused "$walk" '[null,null,7]' 'region 7'
