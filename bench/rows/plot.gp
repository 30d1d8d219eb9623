# Draws the file "points.tsv", which `bench-rows points` prints, as SVG.
set datafile separator tab
stats "points.tsv" using 1:5 nooutput
tables = STATS_max_x + 1
machines = system("cut -f4 points.tsv | sort -nu | cut -d' ' -f1")

# A background of its own makes it readable on a light page and on a dark one.
set terminal svg size 1160, 120 + 19 * tables font "sans-serif,13" noenhanced background "white"
set logscale x
set xrange [STATS_min_y / 1.3 : STATS_max_y * 1.3]
set yrange [-0.7 : tables - 0.3]
set xtics nomirror ("1/100" 0.01, "1/30" 1.0 / 30, "1/10" 0.1, "1/3" 1.0 / 3, "equal" 1, \
                    "3x" 3, "10x" 10, "30x" 30, "100x" 100, "300x" 300, "1000x" 1000)
set ytics scale 0 nomirror
set y2tics scale 0 textcolor "#59636e"
set link y2
set xlabel "Plait's speed over that of the best peer; one mark for each case"
set grid xtics ytics linetype 1 linecolor "#e1e4e8"
set border 1 linecolor "#59636e"
set object rectangle from graph 0, graph 0 to first 1, graph 1 behind \
    fillcolor "#fdf0ee" fillstyle solid noborder
set arrow from first 1, graph 0 to first 1, graph 1 nohead linecolor "#59636e"
set label "The peer wins" at first 1, graph 1 right offset -1, 0.7
set label "Plait wins" at first 1, graph 1 left offset 1, 0.7
set key at graph 1, graph 0 right bottom reverse Left samplen 1 opaque
set tmargin 2.5
set lmargin at screen 0.26
set rmargin at screen 0.75

plot "points.tsv" using (NaN):1:ytic(2):y2tic(3) notitle, \
     for [i = 1 : words(machines)] "points.tsv" \
       using (strcol(4) eq word(machines, i) . " cores" ? $5 : NaN):($1 + 0.17 * (words(machines) + 1 - 2 * i)) \
       title word(machines, i) . " cores" pointtype (i == 1 ? 7 : i == 2 ? 13 : 9) pointsize 0.6 \
       linecolor rgb word("#0969da #d4690a #1a7f37", i)
